package dev.reprise.engine.rest;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
        variables.put(expected.substring(1, expected.length() - 1), segments.get(index));
      } else if (!expected.equals(segments.get(index))) {
        return null;
      }
    }
    return variables;
  }
}
