package dev.reprise.engine.session;

import dev.reprise.engine.RefusedException;
import dev.reprise.engine.Services;
import dev.reprise.engine.blob.BlobStore;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.blob.MissingBlobsException;
import dev.reprise.engine.master.Desk;
import dev.reprise.engine.wire.Line;
import dev.reprise.proto.BlobChunk;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.Reply;
import dev.reprise.proto.Summary;
import dev.reprise.proto.ToMaster;
import dev.reprise.state.Summaries;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** What one line asks of a session. All of it may block, so it is done off the network's thread. */
final class SessionVisit implements Desk.Visit {
  private final Session session;
  private final Line<ToMaster> line;
  private final Scheduler threads;
  private BlobStore.@Nullable Upload upload;
  private String uploadFailure = "";

  SessionVisit(Session session, Line<ToMaster> line, Scheduler threads) {
    this.session = session;
    this.line = line;
    this.threads = threads;
  }

  @Override
  public Mono<Void> handle(ToMaster message) {
    if (message.hasGetBlob()) {
      return Mono.fromRunnable(() -> line.stream(chunksOf(message.getGetBlob())));
    }
    return Mono.fromCallable(() -> answer(message))
        .subscribeOn(threads)
        .onErrorResume(RefusedException.class, refusal -> Mono.just(replyTo(refusal)))
        .doOnNext(reply -> line.send(FromMaster.newBuilder().setReply(reply).build()))
        .then();
  }

  private static Reply.Builder replyTo(RefusedException refusal) {
    return Reply.newBuilder()
        .setRefusal(String.valueOf(refusal.getMessage()))
        .addAllMissingBlobs(
            refusal instanceof MissingBlobsException missing ? missing.blobs() : List.of());
  }

  private Reply.@Nullable Builder answer(ToMaster message) throws IOException {
    Reply.Builder reply = Reply.newBuilder();
    switch (message.getKindCase()) {
      case SUBMIT -> session.dispatcher().submit(message.getSubmit());
      case NEW_JOB_ID -> reply.setNewJobId(session.dispatcher().newJobId(message.getNewJobId()));
      case LIST_JOBS ->
          reply.setJobs(Services.await(session.master().<Summary>inspect(Summaries::of)));
      case SHUT_DOWN -> session.shutDown(message.getShutDown());
      case PUT_BLOB -> {
        return put(message.getPutBlob());
      }
      default -> throw new ProtocolException("unexpected message " + message.getKindCase());
    }
    return reply;
  }

  /** The sender reads nothing before its last chunk, so a failure is kept until then. */
  private synchronized Reply.@Nullable Builder put(BlobChunk chunk) {
    try {
      if (uploadFailure.isEmpty()) {
        upload = upload == null ? session.blobs().begin(chunk.getBlob()) : upload;
        upload.append(chunk.getData().toByteArray());
        if (chunk.getLast()) {
          upload.finish();
        }
      }
    } catch (IOException e) {
      uploadFailure =
          e instanceof RefusedException
              ? String.valueOf(e.getMessage())
              : "a blob cannot be stored: " + e;
    }
    if (!chunk.getLast()) {
      return null;
    }
    Reply.Builder reply = Reply.newBuilder().setRefusal(uploadFailure);
    closeUpload();
    return reply;
  }

  private Flux<FromMaster> chunksOf(String hash) {
    return Flux.using(
            () -> session.blobs().open(hash),
            in ->
                Mono.fromCallable(() -> Blobs.nextChunk(hash, in))
                    .repeat()
                    .takeUntil(BlobChunk::getLast))
        .map(chunk -> FromMaster.newBuilder().setBlob(chunk).build())
        .subscribeOn(threads)
        .limitRate(2)
        .onErrorResume(
            IOException.class,
            failure ->
                Mono.just(
                    FromMaster.newBuilder()
                        .setReply(
                            Reply.newBuilder()
                                .setRefusal("the blob " + hash + " cannot be read: " + failure))
                        .build()));
  }

  private synchronized void closeUpload() {
    try {
      if (upload != null) {
        upload.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(SessionVisit.class).warn("Could not remove the draft of a blob", e);
    }
    upload = null;
    uploadFailure = "";
  }

  @Override
  public void end() {
    threads.schedule(this::closeUpload);
  }
}
