package dev.reprise.engine.master;

/** A provider whose nodes dial the master. */
public interface NodeReception {
  /** Called once, before the provider is started. The desk gets the lines of nodes. */
  Desk open(MasterLoop loop, Endpoint endpoint);
}
