package dev.reprise.engine.page;

import dev.reprise.engine.rest.ProblemException;
import dev.reprise.recovery.debug.Recording;
import dev.reprise.recovery.source.HistorySource;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;

/** One recording for all who look, which gives way when the heap is needed for something else. */
final class KeptRecording {
  private static final long LEAST_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final HistorySource history;
  private final long mostTasks;
  private SoftReference<@Nullable Recording> kept = new SoftReference<>(null);
  private long restsUntil = System.nanoTime();

  KeptRecording(HistorySource history, long mostTasks) {
    this.history = history;
    this.mostTasks = mostTasks;
  }

  synchronized <T> T ask(boolean wantsNews, Function<Recording, T> question) throws IOException {
    Recording recording = kept.get();
    try {
      if (recording == null) {
        recording = Recording.of(history, mostTasks);
        kept = new SoftReference<>(recording);
      } else if (wantsNews && history.canGrow() && System.nanoTime() - restsUntil >= 0) {
        catchUp(recording);
      }
    } catch (IOException | RuntimeException e) {
      // The next question starts over, which mends it if a session has trimmed its journal.
      kept.clear();
      throw new ProblemException(500, String.valueOf(Exceptions.unwrap(e).getMessage()));
    }
    return question.apply(recording);
  }

  private void catchUp(Recording recording) throws IOException {
    try {
      recording.catchUp();
    } catch (NoSuchFileException | FileNotFoundException e) {
      // A journal is deleted when its run ends. What has been read of it is still worth showing.
    }
    restsUntil = System.nanoTime() + LEAST_REST_NANOS;
  }
}
