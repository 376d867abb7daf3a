package dev.reprise.engine.session;

import dev.reprise.engine.JobFolder;
import dev.reprise.engine.client.JobReplica;
import dev.reprise.proto.JobSpec;
import java.io.IOException;

/**
 * What a session does for the jobs that name a kind, before and after they run. No user code runs
 * here.
 */
public interface JobKind {
  String name();

  /** An id that no job has had, or the empty string if the client must find one itself. */
  String newJobId() throws IOException;

  /**
   * Completes a job from what its client sent. May be called for several jobs at a time.
   *
   * @param folder on the master's node, and gone when this returns
   * @throws RefusedException if the job cannot be run
   */
  JobSpec plan(JobSpec draft, JobFolder folder) throws IOException;

  /**
   * Cleans up after an archived job. The next master calls it again if this one dies meanwhile.
   *
   * @param job its spec is the planned one
   */
  void finish(JobReplica.View job, JobFolder folder) throws IOException;
}
