package dev.reprise.mapreduce.debug;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.proto.Event;
import dev.reprise.recovery.debug.Words;
import dev.reprise.recovery.source.HistoryFormat;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.JsonDecoder;

/**
 * Reads the {@code .jhist} files of Hadoop's own master. It goes by the schema that each file
 * carries, and so reads versions that today's {@code JobHistoryParser} cannot.
 */
public final class JhistFormat implements HistoryFormat {
  private static final String JSON = "Avro-Json";
  private static final String BINARY = "Avro-Binary";
  private static final int LONGEST_HEADER_LINE = 1 << 20;

  @Override
  public boolean recognises(byte[] start) {
    String first = strip(new String(start, UTF_8));
    return first.startsWith(JSON) || first.startsWith(BINARY);
  }

  @Override
  public List<String> limits() {
    return List.of(
        "A .jhist file does not tell how far a running attempt had come, why one got a twin, or"
            + " when a task committed.",
        "A JVM's start counts as running, and the master's own start as waiting for resources.",
        "It leaves out the attempts that died with a master, so an outage is taken to begin at the"
            + " last event before it.");
  }

  @Override
  public List<Event> read(InputStream file) throws IOException {
    return JhistReader.read(new BufferedInputStream(file, 1 << 16));
  }

  /** An editor may have added a byte order mark. */
  private static String strip(String line) {
    return line.replaceFirst("^\uFEFF", "").strip();
  }

  /** Apart, so that Avro is loaded only for a file that needs it. */
  private static final class JhistReader {
    private final StockJob job = new StockJob();
    private long records;

    static List<Event> read(InputStream in) throws IOException {
      JhistReader reader = new JhistReader();
      boolean isJson = headerLine(in).equals(JSON);
      String schema = headerLine(in);
      try {
        Schema parsed = new Schema.Parser().parse(schema);
        if (isJson) {
          reader.readJson(parsed, new BufferedReader(new InputStreamReader(in, UTF_8)));
        } else {
          reader.readBinary(parsed, in);
        }
      } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
        // Avro allocates whatever length it reads, and the format has no checksums.
        throw reader.damage(e);
      }
      return new StockEvents(reader.job).convert();
    }

    private static String headerLine(InputStream in) throws IOException {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (int next = in.read(); next != '\n'; next = in.read()) {
        if (next < 0 || line.size() > LONGEST_HEADER_LINE) {
          throw new IOException("this .jhist file has no whole header");
        }
        line.write(next);
      }
      return strip(line.toString(UTF_8));
    }

    /** A last line that is cut short is one that was still being written. */
    private void readJson(Schema schema, BufferedReader lines) throws IOException {
      GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(schema);
      JsonDecoder decoder = DecoderFactory.get().jsonDecoder(schema, "");
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (line.isBlank()) {
          continue;
        }
        GenericRecord record;
        try {
          record = reader.read(null, decoder.configure(line));
        } catch (IOException | RuntimeException e) {
          if (lines.lines().allMatch(String::isBlank) && !line.strip().endsWith("}}}")) {
            return;
          }
          throw damage(e);
        }
        accept(record);
      }
    }

    private void readBinary(Schema schema, InputStream in) throws IOException {
      GenericDatumReader<GenericRecord> reader = new GenericDatumReader<>(schema);
      BinaryDecoder decoder = DecoderFactory.get().binaryDecoder(in, null);
      try {
        while (!decoder.isEnd()) {
          accept(reader.read(null, decoder));
        }
      } catch (EOFException e) {
        // The last record was still being written.
      }
    }

    private void accept(GenericRecord record) {
      job.accept(new Fields(record).text("type"), new Fields(record).record("event"));
      records++;
    }

    private IOException damage(Throwable cause) {
      return new IOException(
          "this .jhist file is damaged after "
              + Words.count(records, "event")
              + ": "
              + cause.toString().lines().findFirst().orElse(""),
          cause);
    }
  }
}
