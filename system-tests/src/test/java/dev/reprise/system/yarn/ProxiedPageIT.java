package dev.reprise.system.yarn;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.reprise.system.Browser;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A job waits in a full queue, and is looked at through YARN's proxy meanwhile. */
class ProxiedPageIT extends OnCluster {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Test
  void aStarvedQueueIsNamedFirstLiveAndFromBothOfTheJobsHistories() throws Exception {
    // Its master and two workers leave room for one more master, and nothing else.
    Probe hog = probe(2, 0).hold("map").submit();
    hog.awaitPassages("map", 2);
    Probe job = probe(2, 1).submit();

    until("YARN knows the page", () -> originalUrlOf(job).startsWith("http"));
    String page = yarn.application(job.application.id()).getTrackingUrl();
    assertThat(page).endsWith("/proxy/" + job.application.id() + "/");
    until(
        "the wait is long", () -> get(page + "api/v1/page/explanation").body().contains("STARVED"));
    assertThat(get(page + "api/v1/page/log?subject=map/0").statusCode()).isEqualTo(403);
    if (Browser.isInstalled()) {
      try (Browser browser = new Browser(scratch)) {
        browser.open(page);
        browser.awaitText("#findings li", "Starved of resources");
        assertThat(browser.text("#jobs")).contains(job.application.jobId(), "PENDING");
        assertThat(browser.errors()).isEmpty();
      }
    }
    hog.release();
    hog.client.expectExit(0);
    job.assertSucceeded();

    String jhist = hdfs.find("/staging/history", job.application.jobId() + "-.*\\.jhist");
    for (String history : List.of(job.application.history(), jhist)) {
      JsonNode explanation =
          JSON.readTree(clients.reprise().run(0, "explain", history, "--json").out());
      assertThat(explanation.at("/findings/0/cause").asText())
          .as("%s", explanation)
          .isEqualTo("STARVED");
      assertThat(explanation.at("/job/attempts/succeeded").asInt()).isEqualTo(3);
    }
  }

  private static String originalUrlOf(Probe job) {
    return String.valueOf(yarn.application(job.application.id()).getOriginalTrackingUrl());
  }

  private static HttpResponse<String> get(String url) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString());
  }
}
