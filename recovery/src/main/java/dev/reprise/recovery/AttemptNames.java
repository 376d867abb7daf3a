package dev.reprise.recovery;

import dev.reprise.proto.AttemptId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An attempt of a known job in one word, such as {@code map.3.0}. */
public final class AttemptNames {
  private static final Pattern NAME =
      Pattern.compile("(.+)\\.([0-9]{1,9})\\.([0-9]{1,9})(\\.cleanup)?", Pattern.DOTALL);

  private AttemptNames() {}

  public static String of(AttemptId id) {
    return id.getStage()
        + "."
        + id.getTask()
        + "."
        + id.getNumber()
        + (id.getCleanup() ? ".cleanup" : "");
  }

  /** Null if it is no such name. */
  public static @Nullable AttemptId parse(String job, String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches()
        ? AttemptId.newBuilder()
            .setJob(job)
            .setStage(parts.group(1))
            .setTask(Integer.parseInt(parts.group(2)))
            .setNumber(Integer.parseInt(parts.group(3)))
            .setCleanup(parts.group(4) != null)
            .build()
        : null;
  }
}
