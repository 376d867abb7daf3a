package dev.reprise.mapreduce.shuffle;

import com.google.protobuf.ByteString;
import dev.reprise.engine.rest.Http;
import dev.reprise.engine.standalone.Peers;
import dev.reprise.mapreduce.Names;
import dev.reprise.proto.Input;
import dev.reprise.proto.MapReduceResult;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import javax.crypto.SecretKey;
import javax.net.ssl.HttpsURLConnection;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleHeader;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/**
 * Map output on another node, from its NodeManager's shuffle service or its {@link ShuffleServer}.
 */
final class ServedSegments implements Segments {
  /** The service did not answer at all. */
  static final class NodeUnreachableException extends IOException {
    private static final long serialVersionUID = 1;

    NodeUnreachableException(URL url, IOException cause) {
      super("no answer from the shuffle service at " + url.getAuthority(), cause);
    }
  }

  /** The service has too many connections, which says nothing about the output. */
  static final class NodeBusyException extends IOException {
    private static final long serialVersionUID = 1;
  }

  private static final int TOO_MANY_REQUESTS = 429;
  private static final int MAX_ID_LENGTH = 1_000;
  private static final int DEFAULT_TIMEOUT_MILLIS = 180_000;

  /** Null unless this worker is on a standalone node. */
  private static final @Nullable String PEERS = System.getProperty(Peers.FOLDER_PROPERTY);

  private final int partition;
  private final DataInputStream in;

  ServedSegments(FetchQueue.Round round, TaskAttemptID reduce, SecretKey secret, Configuration conf)
      throws IOException {
    partition = reduce.getTaskID().getId();
    String host = round.node().substring(0, round.node().lastIndexOf(':'));
    int port = MapReduceResult.parseFrom(round.inputs().get(0).getResult()).getShufflePort();
    String maps =
        round.inputs().stream()
            .map(input -> Names.toHadoop(input.getProducer()).toString())
            .collect(Collectors.joining(","));
    ByteString certificate =
        PEERS == null ? ByteString.EMPTY : Peers.certificateOf(Path.of(PEERS), round.node());
    URL url =
        new URL(
            certificate.isEmpty() ? "http" : "https",
            host,
            port,
            "/mapOutput?job=" + servedJob(reduce) + "&reduce=" + partition + "&map=" + maps);
    String hash = SecureShuffleUtils.hashFromString(SecureShuffleUtils.buildMsgFrom(url), secret);

    HttpURLConnection connection = (HttpURLConnection) url.openConnection();
    if (!certificate.isEmpty()) {
      Http.pin((HttpsURLConnection) connection, certificate);
    }
    connection.setConnectTimeout(
        conf.getInt(MRJobConfig.SHUFFLE_CONNECT_TIMEOUT, DEFAULT_TIMEOUT_MILLIS));
    connection.setReadTimeout(
        conf.getInt(MRJobConfig.SHUFFLE_READ_TIMEOUT, DEFAULT_TIMEOUT_MILLIS));
    connection.setRequestProperty(SecureShuffleUtils.HTTP_HEADER_URL_HASH, hash);
    connection.setRequestProperty(
        ShuffleHeader.HTTP_HEADER_NAME, ShuffleHeader.DEFAULT_HTTP_HEADER_NAME);
    connection.setRequestProperty(
        ShuffleHeader.HTTP_HEADER_VERSION, ShuffleHeader.DEFAULT_HTTP_HEADER_VERSION);
    try {
      checkAnswer(connection, hash, secret);
      in = new DataInputStream(connection.getInputStream());
    } catch (IOException e) {
      connection.disconnect();
      throw e;
    }
  }

  /** A NodeManager knows only its applications, so a session's jobs go by the session's id. */
  private static Object servedJob(TaskAttemptID reduce) {
    String container = System.getenv(ApplicationConstants.Environment.CONTAINER_ID.name());
    return container == null
        ? reduce.getJobID()
        : TypeConverter.fromYarn(
            ContainerId.fromString(container).getApplicationAttemptId().getApplicationId());
  }

  private static void checkAnswer(HttpURLConnection connection, String hash, SecretKey secret)
      throws IOException {
    int status;
    try {
      status = connection.getResponseCode();
    } catch (ConnectException
        | NoRouteToHostException
        | UnknownHostException
        | SocketTimeoutException e) {
      throw new NodeUnreachableException(connection.getURL(), e);
    }
    if (status == TOO_MANY_REQUESTS) {
      throw new NodeBusyException();
    }
    String reply = connection.getHeaderField(SecureShuffleUtils.HTTP_HEADER_REPLY_URL_HASH);
    if (status != HttpURLConnection.HTTP_OK || reply == null) {
      throw new IOException(
          "the shuffle service answered " + status + " to " + connection.getURL());
    }
    SecureShuffleUtils.verifyReply(reply, hash, secret);
  }

  @Override
  public Segment next(Input input) throws IOException {
    String map;
    try {
      map = WritableUtils.readStringSafely(in, MAX_ID_LENGTH);
    } catch (IllegalArgumentException e) {
      throw new IOException("the shuffle service sent no header", e);
    }
    long storedLength = WritableUtils.readVLong(in);
    long rawLength = WritableUtils.readVLong(in);
    if (WritableUtils.readVInt(in) != partition
        || !map.equals(Names.toHadoop(input.getProducer()).toString())) {
      throw new IOException(
          "the shuffle service sent a part of " + map + " that was not asked for");
    }
    return new Segment(in, storedLength, rawLength, null);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
