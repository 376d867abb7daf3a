package dev.reprise.engine.standalone;

import dev.reprise.engine.client.MasterCall;
import dev.reprise.engine.wire.Wire;
import dev.reprise.recovery.Folder;
import dev.reprise.recovery.History;
import dev.reprise.recovery.JournalTail;
import dev.reprise.recovery.Rendezvous;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;

/** Tells whether a journal's master is alive, where no lock ends with its process, as on HDFS. */
final class LifeSigns {
  private static final int PATIENCE_MILLIS = (int) Wire.BEAT.toMillis() * 5 / 2;

  private LifeSigns() {}

  static boolean areShownBy(Folder journal) throws IOException {
    if (!History.isJournal(journal)) {
      return false;
    }
    Rendezvous.Address address = Rendezvous.find(journal);
    return (address != null && listens(address) && answers(address, Rendezvous.readSecret(journal)))
        || grows(journal);
  }

  private static boolean listens(Rendezvous.Address address) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(address.host(), address.port()), PATIENCE_MILLIS);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  private static boolean answers(Rendezvous.Address address, byte[] secret) {
    try {
      new MasterCall(address, secret).close();
      return true;
    } catch (IOException e) {
      // Silence is a frozen master. Any other failure is another program that has its port now.
      return e instanceof SocketTimeoutException;
    }
  }

  /** A master that cannot be reached from here still ticks. */
  private static boolean grows(Folder journal) throws IOException {
    JournalTail tail = new JournalTail(journal);
    long before = tail.catchUp().position();
    try {
      Thread.sleep(PATIENCE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    return tail.catchUp().position() > before;
  }
}
