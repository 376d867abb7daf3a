package dev.reprise.engine.command;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.engine.RefusedException;
import dev.reprise.proto.JobSpec;
import dev.reprise.proto.ProgramCall;
import dev.reprise.proto.StageSpec;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobFilesTest {
  private static final String JOB =
      """
      {
        "id": "daily",
        "stages": [
          {"name": "sum", "after": "count", "shell": "cat \\"$REPRISE_INPUTS\\"/count/*"},
          {"name": "count", "tasks": 4, "command": ["wc", "zwölf; rm x"]}
        ]
      }
      """
          .replace("daily", "daily");

  private static JobSpec parse(String json) throws RefusedException {
    return JobFiles.parse(json.getBytes(UTF_8));
  }

  @Test
  void producersComeFirstAndArgumentsStayWhole() throws IOException {
    JobSpec job = parse(JOB);
    assertThat(job.getStagesList()).extracting(StageSpec::getName).containsExactly("count", "sum");
    assertThat(ProgramCall.parseFrom(job.getStages(0).getPayload()).getArgumentsList())
        .containsExactly("wc", "zwölf; rm x");
  }

  @Test
  void itReadsTheSameHoweverItWasSaved() throws IOException {
    String windows = JOB.replace("\n", "\r\n");
    for (byte[] saved :
        List.of(
            ("\uFEFF" + windows).getBytes(UTF_8),
            ("\uFEFF" + windows).getBytes(UTF_16LE),
            JOB.getBytes(UTF_16),
            JOB.replace("\"tasks\"", "\"Tasks\"").getBytes(UTF_8))) {
      assertThat(JobFiles.parse(saved)).isEqualTo(parse(JOB));
    }
  }

  @Test
  void aSessionReadsTheJobThatItsClientDid() throws IOException {
    byte[] file =
        JOB.replace("\"id\": \"daily\"", "\"Files\": {\"a\": \"b\"}, \"priority\": -2")
            .getBytes(UTF_16);
    JobSpec read = JobFiles.parse(file, "", path -> "0".repeat(64));
    assertThat(JobFiles.parse(JobFiles.withIdAndBlobs(file, read))).isEqualTo(read);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      "tasks": 4       | "taks": 4                    | line 5: stages[1].taks is no field
      "tasks": 4       | "tasks": 4, "tasks": 5       | line 5: stages[1].tasks is given twice
      "tasks": 4       | "tasks": "4"                 | line 5: stages[1].tasks must be a whole number
      "tasks": 4       | "tasks": 5000000             | line 5: stages[1] brings the job to 5000001 tasks
      "tasks": 4       | "after": ["sum"]             | line 5: stages[1].after[0] closes a cycle: sum after count after sum
      "after": "count" | "after": "cuont"             | line 4: stages[0].after names 'cuont', but there is no such stage
      "after": "count" | "afterEach": "count"         | line 4: stages[0].afterEach pairs 1 tasks with the 4 of count
      "shell"          | "command"                    | line 4: stages[0].command must be a list
      "name": "sum"    | "name": "count"              | line 5: stages[1] has the name of an earlier stage
      "name": "sum"    | "name": "../sum"             | line 4: stages[0].name must be 1 to 60 letters
      "id": "daily"    | "files": {"../a": "b"}       | line 2: files.../a needs a plain file name
      "id": "daily",   | "id": "daily"                | line 3, column 3: this is not JSON
      """)
  void aFaultIsRefusedWithItsPlace(String right, String wrong, String complaint) {
    assertThatThrownBy(() -> parse(JOB.replace(right, wrong))).hasMessageStartingWith(complaint);
  }
}
