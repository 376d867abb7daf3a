package dev.reprise.engine.rest;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * One method on one path.
 *
 * @param path from the root, in which a segment such as {@code {job}} matches any one
 * @param operation what the OpenAPI description says of it; null leaves it out
 */
public record Route(
    String method, String path, Audience audience, @Nullable Operation operation, Handler handler) {

  /** Who may call a route. */
  public enum Audience {
    /** Only those who have the token. */
    OWNER,
    /** For a GET, also those who are given the read-only view. */
    VIEWERS
  }

  /** Called on a thread that may block. */
  public interface Handler {
    /** Returns one of the call's answers, or throws {@link ProblemException}. */
    Mono<Void> handle(Call call) throws IOException;
  }

  /** A GET below the API's root that the read-only view has too. */
  public static Route view(String path, Operation operation, Handler handler) {
    return new Route("GET", Http.API + path, Audience.VIEWERS, operation, handler);
  }

  /** A route below the API's root that needs the token. */
  public static Route owned(String method, String path, Operation operation, Handler handler) {
    return new Route(method, Http.API + path, Audience.OWNER, operation, handler);
  }

  List<String> variables() {
    return Stream.of(path.split("/", -1))
        .filter(segment -> segment.startsWith("{"))
        .map(Route::nameIn)
        .toList();
  }

  private static String nameIn(String variable) {
    return variable.substring(1, variable.length() - 1);
  }

  /** The values of its variables, or null if this is another path. */
  @Nullable Map<String, String> match(List<String> segments) {
    String[] pattern = path.split("/", -1);
    if (pattern.length != segments.size()) {
      return null;
    }
    Map<String, String> variables = new HashMap<>();
    for (int index = 0; index < pattern.length; index++) {
      String expected = pattern[index];
      if (expected.startsWith("{") && !segments.get(index).isEmpty()) {
        variables.put(nameIn(expected), segments.get(index));
      } else if (!expected.equals(segments.get(index))) {
        return null;
      }
    }
    return variables;
  }
}
