package dev.reprise.recovery.debug;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reprise.proto.debug.Explanation;
import dev.reprise.proto.debug.Finding;
import dev.reprise.proto.debug.Story;
import dev.reprise.recovery.source.Subject;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The base of this journal lies after the end of the job "failed", and within the job "cut". */
class TrimmedJournalTest {
  private final Recording recording = Recording.of(Rehearsal.stored("version-1-session"));

  TrimmedJournalTest() throws IOException {}

  private JobView job(String id) {
    return recording.jobAt(recording.lastPosition(), id).orElseThrow();
  }

  private List<String> storyOf(String task) {
    return Stories.of(job("cut"), Subject.parse(task)).orElseThrow().getLinesList().stream()
        .map(Story.Line::getText)
        .toList();
  }

  @Test
  void aJobWithoutItsStartHasNoCriticalPathAndSaysWhy() {
    Explanation explanation = Explainer.explain(job("cut"));

    assertThat(explanation.getPhasesList()).isEmpty();
    assertThat(explanation.getLimitsList()).singleElement().asString().contains("dropped");
    assertThat(explanation.getJob().getAttempts().getSucceeded()).isEqualTo(66);
  }

  @Test
  void aJobThatFailedBeforeTheBaseStillSaysWhy() {
    Finding first = Explainer.explain(job("failed")).getFindings(0);

    assertThat(first.getCause()).isEqualTo(Finding.Cause.JOB_FAILED);
    assertThat(first.getDetail()).contains("a full disk");
  }

  @Test
  void aTaskThatRanBeforeTheBaseIsNotSaidToWait() {
    assertThat(storyOf("map/3")).singleElement().asString().contains("the journal still holds");
    assertThat(recording.momentAt(recording.lastPosition(), "cut").getJob().getStages(0).getOpen())
        .isTrue();
  }
}
