package dev.reprise.system.standalone;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.system.Launched;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A session's page, for its owner through a relay and for others by a link. */
class SessionPageIT extends OnNodes {
  private static final String STORY = "api/v1/page/story?subject=map/0/0";
  private static final String LOG = "api/v1/page/log?subject=map/0/0";

  @Test
  void theOwnerSeesTracesAndLogsAndALinkOpensNeitherThoseNorTheApi() throws Exception {
    master();
    box.node("node", url, 1);
    gates.breakAt("map");
    box.probe(url, "out", 1, 0, "-Dmapreduce.map.maxattempts=1").expectExit(1);
    Launched relay = box.start("ui", "--target", url);
    String link = box.reprise.run(0, "ui", "--target", url, "--link").out().strip();
    relay.awaitWhileAlive("an address", () -> relay.out().endsWith("\n"));
    String owners = relay.out().strip();

    assertThat(get(owners + STORY).body()).contains("could not pass map", "broken on purpose");
    assertThat(get(owners + LOG).body()).contains("[map 0 attempt 0]", "The attempt failed");

    assertThat(get(link).body()).contains("page.js");
    assertThat(get(link.replaceFirst("/$", "")).statusCode()).isEqualTo(302);
    for (String question : List.of(STORY, "api/v1/page/explanation", "api/v1/page/moment")) {
      assertThat(get(link + question).body())
          .contains("could not pass map")
          .doesNotContain("broken on purpose");
    }
    assertThat(get(link + LOG).statusCode()).isEqualTo(403);
    assertThat(get(link + "api/v1/jobs").statusCode()).isEqualTo(404);
    assertThat(get(link + "../../api/v1/jobs").statusCode()).isEqualTo(404);
    assertThat(get(link.replaceFirst("./$", "x/")).statusCode()).isEqualTo(401);
    assertThat(get(url + "/").statusCode()).isEqualTo(401);
  }

  private static HttpResponse<String> get(String address) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(address)).build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
