package dev.reprise.mapreduce.plan;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a class's code can reach, as its constant pool tells.
 *
 * @param classes such as {@code java/util/Timer}
 * @param members methods and fields, such as {@code java/lang/Runtime.addShutdownHook}
 * @param strings its literals, among them the constants that it took from other classes
 */
public record ClassFile(List<String> classes, List<String> members, List<String> strings) {
  private static final int HEADER_BYTES = 8;
  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int FIELD = 9;
  private static final int METHOD = 10;
  private static final int INTERFACE_METHOD = 11;
  private static final int METHOD_HANDLE = 15;
  private static final int METHOD_TYPE = 16;
  private static final int MODULE = 19;
  private static final int PACKAGE = 20;

  /** Bytes that are no class reach nothing, and are left for the JVM to complain of. */
  public static ClassFile parse(byte[] bytes) {
    try {
      return parse(new DataInputStream(new ByteArrayInputStream(bytes)));
    } catch (IOException | IndexOutOfBoundsException e) {
      return new ClassFile(List.of(), List.of(), List.of());
    }
  }

  private static ClassFile parse(DataInputStream in) throws IOException {
    in.skipNBytes(HEADER_BYTES);
    int size = in.readUnsignedShort();
    int[] tags = new int[size];
    int[] first = new int[size];
    int[] second = new int[size];
    String[] texts = new String[size];
    int next = 1;
    while (next < size) {
      int entry = next++;
      tags[entry] = in.readUnsignedByte();
      switch (tags[entry]) {
        case UTF8 -> texts[entry] = in.readUTF();
        case CLASS, STRING, METHOD_TYPE, MODULE, PACKAGE -> first[entry] = in.readUnsignedShort();
        case METHOD_HANDLE -> in.skipNBytes(3);
        case LONG, DOUBLE -> {
          in.skipNBytes(8);
          next++;
        }
        default -> {
          first[entry] = in.readUnsignedShort();
          second[entry] = in.readUnsignedShort();
        }
      }
    }
    ClassFile file = new ClassFile(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (int entry = 1; entry < size; entry++) {
      switch (tags[entry]) {
        case CLASS -> file.classes.add(texts[first[entry]]);
        case STRING -> file.strings.add(texts[first[entry]]);
        case FIELD, METHOD, INTERFACE_METHOD ->
            file.members.add(texts[first[first[entry]]] + "." + texts[first[second[entry]]]);
        default -> {}
      }
    }
    return file;
  }

  /** The members that match, as Java source would name them. */
  public Stream<String> uses(Pattern member) {
    return members.stream().filter(member.asMatchPredicate()).map(name -> name.replace('/', '.'));
  }
}
