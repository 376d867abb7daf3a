package dev.reprise.mapreduce.sort;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapred.JobConf;

/** Serializes pairs as records of map output, straight into the caller's array if they fit. */
final class RecordEncoder<K, V> {
  private static final byte[] NONE = {};
  private static final int HEADER_GROWTH = Lengths.MAX_BYTES - Lengths.MIN_BYTES;
  private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

  private final String source;
  private final Class<?> keyClass;
  private final Class<?> valueClass;
  private final Serializer<K> keys;
  private final Serializer<V> values;
  private byte[] bytes = NONE;
  private int start;
  private int end;
  private int limit;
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

  /** Says whether the record fitted. If not, it begins the array of {@link #takeOverflow}. */
  boolean encode(K key, V value, byte[] into, int from, int to) throws IOException {
    checkType("key", keyClass, key);
    checkType("value", valueClass, value);
    if (bytes != into) {
      bytes = into;
    }
    start = from;
    end = from;
    limit = to - HEADER_GROWTH;
    reserve(Lengths.MIN_BYTES);
    end += Lengths.MIN_BYTES;
    keys.serialize(key);
    keyLength = end - start - Lengths.MIN_BYTES;
    values.serialize(value);
    valueLength = end - start - Lengths.MIN_BYTES - keyLength;

    int header = Lengths.size(keyLength) + Lengths.size(valueLength);
    if (header > Lengths.MIN_BYTES) {
      System.arraycopy(bytes, start + Lengths.MIN_BYTES, bytes, start + header, pairLength());
      end += header - Lengths.MIN_BYTES;
    }
    Lengths.write(bytes, Lengths.write(bytes, start, keyLength), valueLength);
    return bytes == into;
  }

  byte[] takeOverflow() {
    byte[] overflow = bytes;
    letGo();
    return overflow;
  }

  /** Of the array that it last wrote to. */
  void letGo() {
    bytes = NONE;
  }

  int recordLength() {
    return end - start;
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

  private void reserve(int length) throws IOException {
    if (length > limit - end) {
      overflow(length);
    }
  }

  private void overflow(int length) throws IOException {
    int written = end - start;
    long needed = (long) written + length + HEADER_GROWTH;
    if (needed > LARGEST_ARRAY) {
      throw new IOException("a record from " + source + " is larger than 2 GB");
    }
    byte[] larger = new byte[(int) Math.min(LARGEST_ARRAY, needed + written / 2 + 256)];
    System.arraycopy(bytes, start, larger, 0, written);
    bytes = larger;
    start = 0;
    end = written;
    limit = larger.length - HEADER_GROWTH;
  }

  private final class Sink extends OutputStream {
    @Override
    public void write(int value) throws IOException {
      reserve(1);
      bytes[end++] = (byte) value;
    }

    @Override
    public void write(byte[] from, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, from.length);
      reserve(length);
      System.arraycopy(from, offset, bytes, end, length);
      end += length;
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
