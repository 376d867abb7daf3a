package dev.reprise.engine.client;

import dev.reprise.engine.wire.Handshake;
import dev.reprise.engine.wire.Wire;
import dev.reprise.proto.Event;
import dev.reprise.proto.Follow;
import dev.reprise.proto.FromMaster;
import dev.reprise.proto.KillJob;
import dev.reprise.proto.StopAttempt;
import dev.reprise.proto.ToMaster;
import dev.reprise.recovery.Rendezvous;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/** A client's line to a master. A plain socket, which spares a short-lived client Netty's start. */
public final class MasterCall implements Closeable {
  private final Socket socket = new Socket();
  private final Handshake.Dialling handshake;
  private final DataInputStream in;

  public MasterCall(Rendezvous.Address address, byte[] secret) throws IOException {
    int silence = (int) Wire.BEAT.toMillis() * Wire.SILENT_BEATS;
    handshake = new Handshake.Dialling(secret);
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
    send(ToMaster.newBuilder().setKill(request).build());
    return receive().getReply().getRefusal();
  }

  /** Likewise for one attempt. */
  public String stop(StopAttempt request) throws IOException {
    send(ToMaster.newBuilder().setStopAttempt(request).build());
    return receive().getReply().getRefusal();
  }

  /** Brings the replica up to date and keeps it so, until its job or this line has ended. */
  public void follow(JobReplica replica) throws IOException {
    // The replica's last event is asked for again, since a power cut may have undone it.
    Event last = replica.lastEvent();
    long after = last == null ? 0 : last.getPosition() - 1;
    send(
        ToMaster.newBuilder()
            .setFollow(Follow.newBuilder().setJob(replica.jobId()).setAfter(after))
            .build());
    if (last != null && !receive().getEvent().equals(last)) {
      replica.startOver();
      return;
    }
    while (!replica.hasEnded()) {
      FromMaster message = receive();
      if (message.hasCaughtUp()) {
        replica.markCurrent();
      } else {
        replica.accept(message.getEvent());
      }
    }
  }

  private FromMaster receive() throws IOException {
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
