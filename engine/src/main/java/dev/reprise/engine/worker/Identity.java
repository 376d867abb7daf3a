package dev.reprise.engine.worker;

/** Who a worker is. Its id is never used again, and is the one that its provider reports. */
public record Identity(String id, String node, String pool, int slots) {}
