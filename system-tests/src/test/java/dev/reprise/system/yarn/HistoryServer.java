package dev.reprise.system.yarn;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer;
import org.apache.hadoop.mapreduce.v2.jobhistory.JHAdminConfig;

/** Hadoop's own JobHistoryServer in this JVM, read through its REST interface. */
final class HistoryServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final JobHistoryServer server = new JobHistoryServer();
  private final String address = Installation.closedAddress();
  private final String webAddress = Installation.closedAddress();

  HistoryServer(Configuration conf) throws IOException {
    conf.set(JHAdminConfig.MR_HISTORY_ADDRESS, address);
    conf.set(JHAdminConfig.MR_HISTORY_WEBAPP_ADDRESS, webAddress);
    conf.set(JHAdminConfig.JHS_ADMIN_ADDRESS, Installation.closedAddress());
    server.init(conf);
    server.start();
  }

  /** The option that sends a client here for jobs that have ended. */
  String option() {
    return "-D" + JHAdminConfig.MR_HISTORY_ADDRESS + "=" + address;
  }

  JsonNode job(Application application) throws IOException {
    return get(application, "").get("job");
  }

  /** In the form "tasks: 2; attempts: 1 successful, 0 failed, 3 killed". */
  String maps(Application application) throws IOException {
    return counts(job(application), "maps", "Map");
  }

  String reduces(Application application) throws IOException {
    return counts(job(application), "reduces", "Reduce");
  }

  private static String counts(JsonNode job, String tasks, String kind) {
    return "tasks: %s; attempts: %s successful, %s failed, %s killed"
        .formatted(
            job.get(tasks + "Total"),
            job.get("successful" + kind + "Attempts"),
            job.get("failed" + kind + "Attempts"),
            job.get("killed" + kind + "Attempts"));
  }

  Map<String, String> attemptStates(Application application, TaskID task) throws IOException {
    return get(application, "/tasks/" + task + "/attempts").findParents("state").stream()
        .collect(
            Collectors.toMap(
                attempt -> attempt.get("id").asText(), attempt -> attempt.get("state").asText()));
  }

  /** The container of each of the job's masters. */
  List<String> masters(Application application) throws IOException {
    return get(application, "/jobattempts").findValuesAsText("containerId");
  }

  long counter(Application application, Enum<?> counter) throws IOException {
    return get(application, "/counters").findParents("totalCounterValue").stream()
        .filter(found -> found.get("name").asText().equals(counter.name()))
        .mapToLong(found -> found.get("totalCounterValue").asLong())
        .sum();
  }

  Map<String, String> settings(Application application) throws IOException {
    return get(application, "/conf").findParents("value").stream()
        .collect(
            Collectors.toMap(
                setting -> setting.get("name").asText(), setting -> setting.get("value").asText()));
  }

  private JsonNode get(Application application, String part) throws IOException {
    String job = "http://" + webAddress + "/ws/v1/history/mapreduce/jobs/" + application.jobId();
    var connection = URI.create(job + part).toURL().openConnection();
    connection.setRequestProperty("Accept", "application/json");
    try (InputStream in = connection.getInputStream()) {
      return JSON.readTree(in);
    }
  }

  @Override
  public void close() {
    server.stop();
  }
}
