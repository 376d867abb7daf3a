package dev.reprise.mapreduce.session;

import dev.reprise.engine.RefusedException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.JobPriority;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Hadoop's priorities as a session's, where zero is normal. */
public final class Priorities {
  private static final List<JobPriority> RISING =
      List.of(
          JobPriority.VERY_LOW,
          JobPriority.LOW,
          JobPriority.NORMAL,
          JobPriority.HIGH,
          JobPriority.VERY_HIGH);
  private static final int NORMAL = RISING.indexOf(JobPriority.NORMAL);

  private Priorities() {}

  static int of(Configuration conf) throws RefusedException {
    String value = conf.getTrimmed(MRJobConfig.PRIORITY, JobPriority.DEFAULT.name());
    if (value.matches("-?\\d{1,9}")) {
      return Integer.parseInt(value);
    }
    String name =
        value.equalsIgnoreCase(JobPriority.DEFAULT.name()) ? JobPriority.NORMAL.name() : value;
    return RISING.indexOf(
            RISING.stream()
                .filter(level -> level.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(
                    () ->
                        new RefusedException(
                            MRJobConfig.PRIORITY
                                + " is '"
                                + value
                                + "', but must be a number or one of "
                                + RISING)))
        - NORMAL;
  }

  public static JobPriority toHadoop(int priority) {
    return Math.abs((long) priority) <= NORMAL
        ? RISING.get(priority + NORMAL)
        : JobPriority.UNDEFINED_PRIORITY;
  }
}
