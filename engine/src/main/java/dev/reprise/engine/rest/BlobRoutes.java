package dev.reprise.engine.rest;

import com.google.protobuf.ByteString;
import dev.reprise.engine.blob.BlobStore;
import dev.reprise.engine.blob.Blobs;
import java.io.IOException;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A session's blobs, by the SHA-256 of their content. */
record BlobRoutes(BlobStore blobs) {
  static final String MEDIA_TYPE = "application/octet-stream";

  List<Route> routes() {
    return List.of(
        Route.owned(
            "HEAD",
            "/blobs/{hash}",
            new Operation("hasBlob", "Whether the session has a blob.")
                .gives(200, "It has.")
                .gives(404, "It has not."),
            call -> call.answer(blobs.has(call.variable("hash")) ? 200 : 404)),
        Route.owned(
            "PUT",
            "/blobs/{hash}",
            new Operation("putBlob", "Stores a blob under its SHA-256, in lower-case hexadecimal.")
                .takes(MEDIA_TYPE, null)
                .gives(201, "It is new, and durable.")
                .gives(200, "The session had it."),
            this::put));
  }

  private Mono<Void> put(Call call) throws IOException {
    String hash = call.variable("hash");
    int status = blobs.has(hash) ? 200 : 201;
    Flux<byte[]> body = call.body(Blobs.MAX_BYTES);
    return Mono.usingWhen(
            Mono.fromCallable(() -> new Receiver(blobs.begin(hash))),
            receiver ->
                body.concatMap(piece -> Mono.fromCallable(() -> receiver.append(piece)))
                    .then(Mono.fromCallable(receiver::finish)),
            receiver -> Mono.fromCallable(receiver::close).subscribeOn(call.threads()))
        .then(Mono.defer(() -> call.answer(status)));
  }

  /** Gathers the network's small pieces, since each append to HDFS is a round trip. */
  private static final class Receiver {
    private final BlobStore.Upload upload;
    private final ByteString.Output gathered = ByteString.newOutput();

    Receiver(BlobStore.Upload upload) {
      this.upload = upload;
    }

    synchronized Receiver append(byte[] piece) throws IOException {
      gathered.write(piece);
      if (gathered.size() >= Blobs.CHUNK_BYTES) {
        drain();
      }
      return this;
    }

    synchronized Receiver finish() throws IOException {
      drain();
      upload.finish();
      return this;
    }

    private void drain() throws IOException {
      upload.append(gathered.toByteString().toByteArray());
      gathered.reset();
    }

    synchronized Receiver close() throws IOException {
      upload.close();
      return this;
    }
  }
}
