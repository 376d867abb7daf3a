package dev.reprise.mapreduce.sort;

import static java.util.Objects.requireNonNull;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;
import org.jspecify.annotations.Nullable;

/** Serializes pairs as records of map output, straight into the caller's array if they fit. */
final class RecordEncoder<K, V> {
  private static final byte[] NONE = {};
  private static final int HEADER_GROWTH = Lengths.MAX_BYTES - Lengths.MIN_BYTES;
  private static final int LARGEST_PAIR = Integer.MAX_VALUE - Lengths.MAX_BYTES;

  private final String source;
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final Serializer<K> keys;
  private final Serializer<V> values;
  private byte[] bytes = NONE;
  private int start;
  private int end;
  private int limit;
  private @Nullable Overflow overflow;
  private int overflowed;
  private int keyLength;
  private int valueLength;

  /** The source is what to blame for a pair of the wrong type. */
  @SuppressWarnings("unchecked")
  RecordEncoder(JobConf conf, String source) throws IOException {
    this.source = source;
    keyClass = conf.getMapOutputKeyClass();
    valueClass = conf.getMapOutputValueClass();
    SerializationFactory serializations = new SerializationFactory(conf);
    keys = serializations.getSerializer((Class<K>) keyClass);
    values = serializations.getSerializer((Class<V>) valueClass);
    DataOutputStream out = new Unlocked(new Sink());
    keys.open(out);
    values.open(out);
  }

  /** Says whether the record fitted. If not, {@link #takeOverflow} has it. */
  boolean encode(K key, V value, byte[] into, int from, int to) throws IOException {
    checkType("key", keyClass, key);
    checkType("value", valueClass, value);
    if (bytes != into) {
      bytes = into;
    }
    start = from;
    end = from + Lengths.MIN_BYTES;
    limit = to - HEADER_GROWTH;
    overflow = null;
    overflowed = 0;
    if (end > limit) {
      overflowWith(0);
    }
    keys.serialize(key);
    keyLength = written();
    values.serialize(value);
    valueLength = written() - keyLength;
    if (overflow != null) {
      return false;
    }
    int header = headerLength();
    if (header > Lengths.MIN_BYTES) {
      System.arraycopy(bytes, start + Lengths.MIN_BYTES, bytes, start + header, pairLength());
    }
    writeHeader(bytes, start);
    return true;
  }

  private int written() {
    return end - start - Lengths.MIN_BYTES + overflowed;
  }

  private int headerLength() {
    return Lengths.size(keyLength) + Lengths.size(valueLength);
  }

  private void writeHeader(byte[] into, int at) {
    Lengths.write(into, Lengths.write(into, at, keyLength), valueLength);
  }

  /** The record that did not fit, to be read in pieces and closed. */
  InputStream takeOverflow() throws IOException {
    byte[] header = new byte[headerLength()];
    writeHeader(header, 0);
    InputStream record = requireNonNull(overflow).after(header);
    overflow = null;
    letGo();
    return record;
  }

  /** Of the array that it last wrote to. */
  void letGo() {
    bytes = NONE;
  }

  int recordLength() {
    return headerLength() + pairLength();
  }

  int keyLength() {
    return keyLength;
  }

  /** Of the last key and value, without the lengths before them. */
  int pairLength() {
    return keyLength + valueLength;
  }

  private void checkType(String part, Class<?> expected, Object given) throws IOException {
    if (given.getClass() != expected) {
      throw new IOException(
          "Type mismatch in %s from %s: expected %s, received %s"
              .formatted(part, source, expected.getName(), given.getClass().getName()));
    }
  }

  /** Where so many more bytes of the pair go, and all after them. */
  private Overflow overflowWith(int length) throws IOException {
    if (length > LARGEST_PAIR - written()) {
      throw new IOException("a record from " + source + " is larger than 2 GB");
    }
    if (overflow == null) {
      overflow = new Overflow();
      overflow.write(bytes, start + Lengths.MIN_BYTES, written());
      limit = end;
    }
    overflowed += length;
    return overflow;
  }

  private final class Sink extends OutputStream {
    @Override
    public void write(int value) throws IOException {
      if (end < limit) {
        bytes[end++] = (byte) value;
      } else {
        overflowWith(1).write(value);
      }
    }

    @Override
    public void write(byte[] from, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, from.length);
      if (length < limit - end) {
        System.arraycopy(from, offset, bytes, end, length);
        end += length;
      } else {
        overflowWith(length).write(from, offset, length);
      }
    }
  }

  /** The JDK's stream takes a lock for each write, which costs more than the write. */
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  private static final class Unlocked extends DataOutputStream {
    Unlocked(OutputStream sink) {
      super(sink);
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      count(1);
    }

    @Override
    public void write(byte[] from, int offset, int length) throws IOException {
      out.write(from, offset, length);
      count(length);
    }

    private void count(int length) {
      written = written + length < 0 ? Integer.MAX_VALUE : written + length;
    }
  }
}
