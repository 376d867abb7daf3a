package dev.reprise.engine.rest;

import io.netty.channel.Channel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.ImmediateEventExecutor;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds a server's connections. When it is full, the oldest that has never shown the token makes
 * room, so strangers cannot keep the owner out by holding connections open.
 */
final class Connections {
  static final int MAX = 512;

  private static final Duration CLOSING = Duration.ofSeconds(2);

  private final ChannelGroup all = new DefaultChannelGroup(ImmediateEventExecutor.INSTANCE);
  private final Set<Channel> strangers = new LinkedHashSet<>();
  private final Set<Channel> owners = new HashSet<>();

  /** Closes the new one itself if all others are the owner's. */
  synchronized void admit(Channel channel) {
    all.add(channel);
    strangers.add(channel);
    var unused = channel.closeFuture().addListener(closed -> forget(channel));
    if (strangers.size() + owners.size() > MAX) {
      Channel oldest = strangers.iterator().next();
      forget(oldest);
      unused = oldest.close();
    }
  }

  synchronized void trust(Channel channel) {
    if (strangers.remove(channel)) {
      owners.add(channel);
    }
  }

  private synchronized void forget(Channel channel) {
    strangers.remove(channel);
    owners.remove(channel);
  }

  void closeAll() throws InterruptedException {
    all.close().await(CLOSING.toMillis());
  }
}
