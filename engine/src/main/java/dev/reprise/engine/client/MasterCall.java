package dev.reprise.engine.client;

import com.google.protobuf.ByteString;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.blob.Blobs;
import dev.reprise.engine.wire.Handshake;
import dev.reprise.engine.wire.Tls;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.BlobChunk;
import dev.reprise.proto.Event;
import dev.reprise.proto.Follow;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.Reply;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.ToMaster;
import dev.reprise.recovery.Rendezvous;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** A client's line to a master. A plain socket, which spares a short-lived client Netty's start. */
public final class MasterCall implements Closeable {
  private final Socket socket;
  private final Handshake.Dialling handshake;
  private final DataInputStream in;

  public MasterCall(Rendezvous.Address address, byte[] secret) throws IOException {
    int silence = (int) Wire.BEAT.toMillis() * Wire.SILENT_BEATS;
    handshake = new Handshake.Dialling(secret);
    socket =
        address.certificate().isEmpty()
            ? new Socket()
            : Tls.socketsTrusting(address.certificate()).createSocket();
    try {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(silence);
      socket.connect(new InetSocketAddress(address.host(), address.port()), silence);
      in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      send(handshake.opening());
      socket.getOutputStream().write(Wire.frame(handshake.answer(readFrame())));
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** Returns when the kill is durable, with the empty string; or with why it is too late. */
  public String kill(KillJob request) throws IOException {
    return ask(ToMaster.newBuilder().setKill(request)).getRefusal();
  }

  /** Likewise for one attempt. */
  public String stop(StopAttempt request) throws IOException {
    return ask(ToMaster.newBuilder().setStopAttempt(request)).getRefusal();
  }

  Reply ask(ToMaster.Builder request) throws IOException {
    send(request.build());
    return receive().getReply();
  }

  Reply putBlob(String hash, InputStream content) throws IOException {
    BlobChunk chunk = Blobs.nextChunk(hash, content);
    for (; !chunk.getLast(); chunk = Blobs.nextChunk(hash, content)) {
      send(ToMaster.newBuilder().setPutBlob(chunk).build());
    }
    return ask(ToMaster.newBuilder().setPutBlob(chunk));
  }

  /** Hands the blob over in pieces. The line is of no more use after it. */
  public void getBlob(String hash, Consumer<ByteString> reader) throws IOException {
    send(ToMaster.newBuilder().setGetBlob(hash).build());
    for (boolean more = true; more; ) {
      FromMaster message = receive();
      if (message.hasReply()) {
        throw new RefusedException(message.getReply().getRefusal());
      }
      reader.accept(message.getBlob().getData());
      more = !message.getBlob().getLast();
    }
  }

  /**
   * Brings the replica up to date and keeps it so, until its job or this line has ended.
   *
   * @param mustExist whether to give up on a job that the master does not know, or wait for it
   */
  public void follow(JobReplica replica, boolean mustExist) throws IOException {
    // The replica's last event is asked for again, since a power cut may have undone it.
    Event last = replica.lastEvent();
    long after = last == null ? 0 : last.getPosition() - 1;
    askForEvents(replica.jobId(), after, mustExist);
    if (last != null && !receive().getEvent().equals(last)) {
      replica.startOver();
      return;
    }
    while (!replica.hasEnded()) {
      FromMaster message = receive();
      if (message.hasReply()) {
        throw new RefusedException(message.getReply().getRefusal());
      } else if (message.hasCaughtUp()) {
        replica.markCurrent();
      } else {
        replica.accept(message.getEvent());
      }
    }
  }

  void askForEvents(String job, long after, boolean mustExist) throws IOException {
    send(
        ToMaster.newBuilder()
            .setFollow(Follow.newBuilder().setJob(job).setAfter(after).setMustExist(mustExist))
            .build());
  }

  FromMaster receive() throws IOException {
    FromMaster message = readFrame();
    for (; message.hasPing(); message = readFrame()) {
      send(Wire.PING_MASTER);
    }
    return message;
  }

  private FromMaster readFrame() throws IOException {
    byte[] payload = new byte[Wire.checkLength(in.readInt(), handshake)];
    in.readFully(payload);
    return FromMaster.parseFrom(handshake.open(ByteBuffer.wrap(payload)));
  }

  private void send(ToMaster message) throws IOException {
    socket
        .getOutputStream()
        .write(Wire.frame(handshake.seal(ByteBuffer.wrap(message.toByteArray()))));
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
