package dev.reprise.bench.interfaces;

import dev.reprise.bench.cluster.Child;
import dev.reprise.bench.support.BenchFailure;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Pattern;

/** An HTTP server that the benchmark started. */
final class Site {
  private static final Pattern URL_LINE = Pattern.compile("(?m)^(http://\\S+)\\R");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String url;

  /** Waits until the server has printed its address. */
  Site(Child server) throws IOException, InterruptedException {
    url = server.awaitLine(URL_LINE).group(1);
  }

  String url() {
    return url;
  }

  String get(String path) throws IOException, InterruptedException {
    return send(request(path));
  }

  String get(String path, String token) throws IOException, InterruptedException {
    return send(request(path).header("Authorization", "Bearer " + token));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(url).resolve(path));
  }

  private String send(HttpRequest.Builder request) throws IOException, InterruptedException {
    HttpResponse<String> answer =
        client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (answer.statusCode() != 200) {
      throw new BenchFailure(answer.uri().getPath() + " answered " + answer.body());
    }
    return answer.body();
  }
}
