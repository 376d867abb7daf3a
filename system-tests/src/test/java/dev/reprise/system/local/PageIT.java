package dev.reprise.system.local;

import static dev.reprise.system.local.Sandbox.mapper;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reprise.system.Browser;
import dev.reprise.system.Launched;
import dev.reprise.system.jobs.local.PacedMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The web page, in real Chromium. */
class PageIT extends InSandbox {
  private static final String MARKUP = "<img src=x onerror=document.title='run'><b>bold</b>";
  private static final String HOME_KEY = "\uE011";
  private static final String ENTER_KEY = "\uE007";
  private static final String CHART =
      "const chart = echarts.getInstanceByDom(document.getElementById('timeline'));"
          + "const bars = chart.getOption().series.find(series => series.id === 'attempts').data;"
          + "const box = chart.getDom().getBoundingClientRect();";

  private static Browser browser;

  @BeforeAll
  static void startBrowser(@TempDir Path scratch) throws IOException {
    browser = new Browser(scratch);
  }

  @AfterAll
  static void closeBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  private Launched show(Path history) throws IOException {
    Launched ui = reprise.start("ui", history);
    ui.awaitWhileAlive("an address", () -> ui.out().endsWith("\n"));
    open(ui.out().strip());
    return ui;
  }

  private static void open(String url) {
    browser.open("about:blank");
    browser.errors();
    browser.open(url);
    browser.awaitRest();
  }

  @Test
  void aLiveMasterShowsItsJobAsItGoesAndItsHistoryShowsItAtAnyTime() throws Exception {
    gates.hold("reduce");
    gates.hold("reduce-1");
    Launched run =
        box.probe(
            8,
            2,
            mapper(PacedMapper.class),
            "-Dmapreduce.job.name=" + MARKUP,
            "-D" + PacedMapper.FLAKY_TASK + "=1",
            "-D" + PacedMapper.ERROR + "=" + MARKUP);
    Sandbox.awaitSaying(run, "is shown at ");
    Matcher url = Pattern.compile("is shown at (\\S+)").matcher(run.err());
    assertThat(url.find()).isTrue();
    open(url.group(1));

    browser.awaitText("#jobs", "8 of 10");
    assertThat(browser.text("#jobs")).contains("RUNNING", MARKUP);
    assertThat(browser.text("#follow")).isEqualTo("Live");
    gates.release("reduce");
    browser.awaitText("#jobs", "9 of 10");
    gates.release("reduce-1");
    run.expectExit(0);

    Map<Path, String> before = contents();
    try (Launched ui = show(box.state)) {
      browser.awaitText("#jobs", "SUCCEEDED");
      assertThat(browser.text("#diagnostics")).contains("map 1 attempt 0 failed", MARKUP);
      assertThat(browser.text("#findings")).contains("Flaky task in map", MARKUP);
      assertThat(browser.text("#counters")).containsPattern("MAP_INPUT_RECORDS\\s+8");

      clickFailedBar();
      browser.awaitText("#story", "Attempt 0 failed");
      assertThat(browser.text("#log")).contains("About to fail: " + MARKUP);
      assertThat(browser.run("return document.querySelectorAll('img').length").asInt()).isZero();
      browser.screenshot("10-tasks");

      browser.click("#back");
      browser.click("#back");
      browser.awaitRest();
      assertThat(browser.text("#clock")).contains("event " + (lastPosition() - 2) + " ");
      assertThat(browser.errors()).isEmpty();

      browser.type("#slider", HOME_KEY);
      browser.awaitText("#jobs", "0 of 10");
      browser.awaitRest();
      assertThat(browser.text("#counters")).isEmpty();
      assertThat(browser.text("#diagnostics")).startsWith("No attempt has failed");
      assertThat(browser.run(CHART + "return bars.length").asInt()).isZero();
      URI root = URI.create(ui.out().strip()).resolve("/");
      assertThat(statusOf(root)).isEqualTo(404);
      assertThat(statusOf(root.resolve("api/v1/page/moment"))).isNotEqualTo(200);
    }
    assertThat(contents()).as("the state folder").isEqualTo(before);
  }

  @Test
  void aStockHistoryOfAHundredThousandTasks() throws Exception {
    try (Launched ui = show(LargeJhist.write(box.folder.resolve("large.jhist")))) {
      assertThat(browser.text("#jobs")).as(ui.err()).contains("100,000 of 100,000");
      assertThat(browser.text("#findings li")).startsWith("Slow node " + LargeJhist.SLOW_NODE);
      assertThat(browser.text("#limits")).contains("A .jhist file does not tell");
      assertThat(browser.text("#timeline-note"))
          .startsWith("Attempts in view: 100,020. Slots: 500. They are drawn as");
      assertThat(browser.run(CHART + "return bars.length").asInt()).isBetween(50, 1_000);
      browser.type("#subject", "map/2500" + ENTER_KEY);
      browser.awaitText("#story", "Attempt 1 succeeded");
      browser.awaitRest();
      browser.screenshot("100000-tasks");

      JsonNode handle =
          browser.run(
              CHART + "return [box.right - 19, box.bottom - 53, box.top + 46].map(Math.round)");
      browser.drag(
          handle.get(0).asInt(),
          handle.get(1).asInt(),
          handle.get(0).asInt(),
          handle.get(2).asInt());
      Launched.until(
          "each attempt has a bar", () -> !browser.text("#timeline-note").contains("drawn as"));
      browser.awaitRest();
      assertThat(browser.run(CHART + "return bars.length").asInt()).isBetween(200, 3_000);
      browser.screenshot("100000-tasks-zoomed");
      assertThat(browser.errors()).isEmpty();
    }
  }

  private static void clickFailedBar() {
    JsonNode point =
        browser.run(
            CHART
                + "const [from, to, top, bottom] = bars.find(bar => bar.item.kind === 'FAILED').value;"
                + "const [x, y] = chart.convertToPixel({gridIndex: 0}, [(from + to) / 2, (top + bottom) / 2]);"
                + "return [box.left + x, box.top + y].map(Math.round)");
    int x = point.get(0).asInt();
    int y = point.get(1).asInt();
    browser.drag(x, y, x, y);
  }

  private long lastPosition() throws Exception {
    return reprise.run(0, "events", box.state).out().lines().count();
  }

  private static int statusOf(URI url) throws Exception {
    return HttpClient.newHttpClient()
        .send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> files = new TreeMap<>();
    for (Path file : Folders.find(box.state, ".*")) {
      files.put(file, Files.size(file) + " bytes at " + Files.getLastModifiedTime(file));
    }
    return files;
  }
}
