package dev.reprise.engine.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import dev.reprise.proto.NodeCertificate;
import dev.reprise.proto.NodeOrders;
import dev.reprise.recovery.LocalFolder;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/**
 * The certificates of a session's nodes, as the master names them, in a folder that workers read.
 */
public final class Peers {
  /** The system property in which a node's workers find the folder. */
  public static final String FOLDER_PROPERTY = "reprise.node.peers";

  private Peers() {}

  /**
   * Empty for a node without TLS.
   *
   * @throws IOException for a node that the master has not named, which nothing may be sent to
   */
  public static ByteString certificateOf(Path folder, String node) throws IOException {
    try {
      return ByteString.copyFrom(Files.readAllBytes(fileOf(folder, node)));
    } catch (NoSuchFileException e) {
      throw new IOException(node + " is no node of the session just now", e);
    }
  }

  /** Nothing is synced, since each new line brings them all again. */
  static void update(Path folder, NodeOrders orders) throws IOException {
    for (NodeCertificate peer : orders.getPeersList()) {
      new LocalFolder(folder).make();
      Path draft = Files.write(folder.resolve(".draft"), peer.getCertificate().toByteArray());
      Files.move(draft, fileOf(folder, peer.getNode()), StandardCopyOption.ATOMIC_MOVE);
    }
    for (String node : orders.getDepartedPeersList()) {
      Files.deleteIfExists(fileOf(folder, node));
    }
  }

  private static Path fileOf(Path folder, String node) {
    return folder.resolve("node-" + URLEncoder.encode(node, UTF_8));
  }
}
