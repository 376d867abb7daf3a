package dev.reprise.recovery.debug;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * A row of figures that changes from position to position. It stores only the changes, packed, with
 * the whole row at the head of each block, so that any position is one short block away.
 */
final class Series {
  private static final int BLOCK_BYTES = 1 << 14;
  private static final int MOST_BYTES_PER_FIGURE = 15;

  /** An entry is the gain in position, pairs of column plus one and change, and a zero. */
  private static final class Block {
    final long position;
    final long[] row;
    byte[] entries = new byte[0];
    int length;

    Block(long position, long[] row) {
      this.position = position;
      this.row = row.clone();
    }
  }

  private final List<Block> blocks = new ArrayList<>(List.of(new Block(0, new long[0])));
  private long[] row = new long[0];
  private long lastPosition;

  /** Writes to the end of the last block. */
  private CodedOutputStream out = CodedOutputStream.newInstance(new byte[0]);

  /** Makes an entry if the row is another. */
  void set(long position, long... next) {
    if (!Arrays.equals(row, next)) {
      long[] changes = next.clone();
      for (int column = 0; column < row.length; column++) {
        changes[column] -= row[column];
      }
      add(position, changes);
    }
  }

  /** Makes an entry in any case. Positions must not decrease. */
  void add(long position, long... changes) {
    Block block = blockWithRoom((changes.length + 1) * MOST_BYTES_PER_FIGURE);
    if (row.length < changes.length) {
      row = Arrays.copyOf(row, changes.length);
    }
    int before = out.getTotalBytesWritten();
    try {
      out.writeUInt64NoTag(position - lastPosition);
      for (int column = 0; column < changes.length; column++) {
        if (changes[column] != 0) {
          out.writeUInt32NoTag(column + 1);
          out.writeSInt64NoTag(changes[column]);
          row[column] += changes[column];
        }
      }
      out.writeUInt32NoTag(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    block.length += out.getTotalBytesWritten() - before;
    lastPosition = position;
  }

  private Block blockWithRoom(int bytes) {
    Block block = blocks.get(blocks.size() - 1);
    if (block.length > Math.max(BLOCK_BYTES, 4 * Long.BYTES * row.length)) {
      block.entries = Arrays.copyOf(block.entries, block.length);
      block = new Block(lastPosition, row);
      blocks.add(block);
    }
    if (block.length + bytes > block.entries.length) {
      block.entries = Arrays.copyOf(block.entries, 2 * block.length + bytes);
      out =
          CodedOutputStream.newInstance(
              block.entries, block.length, block.entries.length - block.length);
    }
    return block;
  }

  /** The row after the position, with so many columns. */
  long[] at(long position, int columns) {
    return Arrays.copyOf(upTo(position).values, columns);
  }

  /** The last change up to the position. */
  long[] changeAt(long position, int columns) {
    return Arrays.copyOf(upTo(position).changes, columns);
  }

  /** The position of the last entry up to this one, or zero. */
  long floor(long position) {
    return upTo(position).position;
  }

  /** The position of the entry so many after, or before, the position. It stops at the ends. */
  long step(long position, long entries) {
    if (entries >= 0) {
      Cursor cursor = upTo(position);
      for (long left = entries; left > 0 && cursor.hasNext; left--) {
        cursor.advance();
      }
      return cursor.position;
    }
    long reached = floor(position);
    for (long left = -entries; left > 0 && reached > 0; ) {
      List<Long> earlier = new ArrayList<>();
      long before = reached;
      for (Cursor cursor = new Cursor(lastBlock(block -> block.position < before));
          cursor.position < before;
          cursor.advance()) {
        earlier.add(cursor.position);
      }
      int taken = (int) Math.min(left, earlier.size());
      reached = earlier.get(earlier.size() - taken);
      left -= taken;
    }
    return reached;
  }

  /** The last position at which the first column, which must never fall, is within the limit. */
  long lastWithin(long limit) {
    Cursor cursor = new Cursor(lastBlock(block -> block.row[0] <= limit));
    long found = cursor.position;
    while (cursor.hasNext) {
      cursor.advance();
      if (cursor.values[0] > limit) {
        break;
      }
      found = cursor.position;
    }
    return found;
  }

  private Cursor upTo(long position) {
    Cursor cursor = new Cursor(lastBlock(block -> block.position < position));
    while (cursor.hasNext && cursor.nextPosition <= position) {
      cursor.advance();
    }
    return cursor;
  }

  /** The first block is never asked, and is the answer if no other is. */
  private int lastBlock(Predicate<Block> isEarly) {
    return Sorted.countWhile(blocks.subList(1, blocks.size()), isEarly);
  }

  private final class Cursor {
    final long[] values;
    final long[] changes = new long[row.length];
    long position;
    long nextPosition;
    boolean hasNext;
    private int block;
    private CodedInputStream in;

    Cursor(int block) {
      this.block = block;
      values = Arrays.copyOf(blocks.get(block).row, row.length);
      position = blocks.get(block).position;
      in = entriesOf(block);
      try {
        peek();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void advance() {
      Arrays.fill(changes, 0);
      position = nextPosition;
      try {
        for (int column = in.readUInt32(); column > 0; column = in.readUInt32()) {
          changes[column - 1] = in.readSInt64();
          values[column - 1] += changes[column - 1];
        }
        peek();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private void peek() throws IOException {
      if (in.isAtEnd() && block + 1 < blocks.size()) {
        in = entriesOf(++block);
      }
      hasNext = !in.isAtEnd();
      nextPosition = hasNext ? position + in.readUInt64() : position;
    }
  }

  private CodedInputStream entriesOf(int block) {
    return CodedInputStream.newInstance(blocks.get(block).entries, 0, blocks.get(block).length);
  }
}
