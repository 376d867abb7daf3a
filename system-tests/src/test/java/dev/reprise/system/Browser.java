package dev.reprise.system;

import static dev.reprise.system.Launched.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Headless Chromium, through ChromeDriver's own protocol. Selenium is not used, because the tests
 * on YARN install this module's class path as their Hadoop.
 */
public final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern LISTENING = Pattern.compile("started successfully on port (\\d+)");
  private static final String ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Launched driver;
  private String session;

  public Browser(Path scratch) throws IOException {
    assumeInstalled();
    driver = new Launched(new ProcessBuilder("chromedriver", "--port=0"), scratch);
    until(
        "ChromeDriver listens", () -> !driver.isAlive() || LISTENING.matcher(driver.out()).find());
    Matcher port = LISTENING.matcher(driver.out());
    assertThat(port.find()).as("ChromeDriver said:%n%s", driver.err()).isTrue();
    session = "http://127.0.0.1:" + port.group(1) + "/session";
    Map<String, Object> capabilities =
        Map.of(
            "goog:chromeOptions",
            Map.of("binary", onPath("chromium").orElseThrow().toString(), "args", options(scratch)),
            "goog:loggingPrefs",
            Map.of("browser", "SEVERE"));
    try {
      session +=
          "/"
              + post("", Map.of("capabilities", Map.of("alwaysMatch", capabilities)))
                  .get("sessionId")
                  .asText();
    } catch (RuntimeException | AssertionError e) {
      driver.close();
      throw e;
    }
  }

  public static boolean isInstalled() {
    return onPath("chromium").isPresent() && onPath("chromedriver").isPresent();
  }

  /** Skips the test, and says so where Maven's own summary would only count it. */
  public static void assumeInstalled() {
    String why = "Skipping tests of the web page: chromium and chromedriver are not both on PATH";
    if (!isInstalled()) {
      System.err.println(why);
    }
    assumeTrue(isInstalled(), why);
  }

  private static Optional<Path> onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static List<String> options(Path scratch) throws IOException {
    List<String> options =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--no-proxy-server",
                // So a page that needed the network would fail here.
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                "--window-size=1280,1240",
                "--user-data-dir=" + Files.createTempDirectory(scratch, "chromium-")));
    if (System.getProperty("user.name").equals("root")) {
      options.add("--no-sandbox");
    }
    return options;
  }

  public void open(String url) {
    post("/url", Map.of("url", url));
  }

  /** Runs the body of a function in the page. */
  public JsonNode run(String script, Object... arguments) {
    return post("/execute/sync", Map.of("script", script, "args", List.of(arguments)));
  }

  public String text(String selector) {
    return run("return document.querySelector(arguments[0])?.innerText ?? ''", selector).asText();
  }

  public void awaitText(String selector, String text) {
    until(selector + " shows " + text, () -> text(selector).contains(text));
  }

  /** Waits until the page has all its answers. */
  public void awaitRest() {
    until(
        "the page is at rest", () -> run("return document.body.ariaBusy").asText().equals("false"));
  }

  public void click(String selector) {
    post(find(selector) + "/click", Map.of());
  }

  public void type(String selector, String keys) {
    post(find(selector) + "/value", Map.of("text", keys));
  }

  /** Presses the mouse at one point of the window, and lets go at another or the same. */
  public void drag(int x, int y, int toX, int toY) {
    List<Map<String, Object>> moves =
        List.of(
            Map.of("type", "pointerMove", "x", x, "y", y),
            Map.of("type", "pointerDown", "button", 0),
            Map.of("type", "pointerMove", "x", toX, "y", toY),
            Map.of("type", "pointerUp", "button", 0));
    post(
        "/actions",
        Map.of("actions", List.of(Map.of("type", "pointer", "id", "mouse", "actions", moves))));
  }

  /** Script errors, failed requests and breaches of the content policy, since the last call. */
  public List<String> errors() {
    return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  /** Leaves it in {@code target/screenshots}, for people to look at. */
  public void screenshot(String name) throws IOException {
    Files.write(
        Files.createDirectories(Path.of("target", "screenshots")).resolve(name + ".png"),
        Base64.getDecoder().decode(send(request("/screenshot").GET()).asText()));
  }

  private String find(String selector) {
    return "/element/"
        + post("/element", Map.of("using", "css selector", "value", selector))
            .get(ELEMENT)
            .asText();
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(session + path)).timeout(Launched.PATIENCE);
  }

  private JsonNode post(String path, Map<String, Object> body) {
    return send(
        request(path).POST(HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString())));
  }

  private JsonNode send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> answer =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
      return JSON.readTree(answer.body()).get("value");
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    try (driver) {
      send(request("").DELETE());
    }
  }
}
