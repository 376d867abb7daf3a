package dev.reprise.engine.sim;

import dev.reprise.recovery.Folder;
import dev.reprise.recovery.JournalTail;
import java.io.IOException;

/** Tails the journal from another machine, until it becomes a master and shares that one's fate. */
final class SimStandby implements SimDisk.User {
  final Folder folder;
  final JournalTail tail;
  private SimDisk.User master = SimDisk.UNDISTURBED;

  SimStandby(SimDisk disk) {
    folder = disk.as(this);
    tail = new JournalTail(folder);
  }

  void become(SimDisk.User master) {
    this.master = master;
  }

  @Override
  public void pause() {
    master.pause();
  }

  @Override
  public boolean tearsWrite() {
    return master.tearsWrite();
  }

  @Override
  public void afterTornWrite() throws IOException {
    master.afterTornWrite();
  }
}
