package dev.reprise.system.jobs.yarn;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;

/** Says that the input of the nth map lies on the nth node of a list. */
public final class PinnedInputFormat extends NLineInputFormat {
  public static final String NODES = "probe.split-nodes";

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    String[] nodes = job.getConfiguration().getStrings(NODES);
    List<InputSplit> pinned = new ArrayList<>();
    // In the order in which Hadoop numbers them: the longest first.
    for (FileSplit line :
        super.getSplits(job).stream()
            .map(FileSplit.class::cast)
            .sorted(Comparator.comparingLong(FileSplit::getLength).reversed())
            .toList()) {
      pinned.add(
          new FileSplit(
              line.getPath(),
              line.getStart(),
              line.getLength(),
              new String[] {nodes[pinned.size()]}));
    }
    return pinned;
  }
}
