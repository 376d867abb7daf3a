package dev.reprise.engine.command;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.reprise.engine.RefusedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A value of a JSON file that knows its place there, so that a complaint can name it. */
final class Json {
  private static final int MAX_DEPTH = 16;
  private static final int MAX_QUOTED_CHARS = 60;
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  private final int line;
  private final String path;
  private final JsonToken kind;
  private final String text;
  private final List<Json> items = new ArrayList<>();
  private final Map<String, Json> fields = new LinkedHashMap<>();

  private Json(JsonParser parser, String path) throws IOException {
    this.line = parser.currentTokenLocation().getLineNr();
    this.path = path;
    this.kind = parser.currentToken();
    this.text = parser.getText();
    while (kind == JsonToken.START_ARRAY && parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(new Json(parser, path + "[" + items.size() + "]"));
    }
    while (kind == JsonToken.START_OBJECT && parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      parser.nextToken();
      Json value = new Json(parser, (path.isEmpty() ? "" : path + ".") + printable(name));
      if (fields.put(name, value) != null) {
        throw value.fault("is given twice");
      }
    }
  }

  private Json(Json place, String string) {
    this.line = place.line;
    this.path = place.path;
    this.kind = JsonToken.VALUE_STRING;
    this.text = string;
  }

  /** In any of Unicode's encodings, with or without a byte order mark. */
  static Json parse(byte[] file) throws RefusedException {
    try (JsonParser parser = PARSERS.createParser(file)) {
      if (parser.nextToken() == null) {
        throw new RefusedException("it is empty");
      }
      Json root = new Json(parser, "");
      if (parser.nextToken() != null) {
        throw new RefusedException(
            "line "
                + parser.currentTokenLocation().getLineNr()
                + ": more follows the job's closing brace");
      }
      return root;
    } catch (RefusedException e) {
      throw e;
    } catch (JsonProcessingException e) {
      JsonLocation place = e.getLocation();
      throw new RefusedException(
          (place == null
                  ? ""
                  : "line " + place.getLineNr() + ", column " + place.getColumnNr() + ": ")
              + "this is not JSON: "
              + e.getOriginalMessage()
                  .replaceFirst("(?s) \\((start marker|for|not recognized).*", "")
                  .replaceAll("\\p{Cc}", "?"));
    } catch (IOException e) {
      throw new RefusedException("this is not JSON: " + e.getMessage());
    }
  }

  /** Gives an object this field in place of any of that name, in whatever letter case. */
  void put(String name, Json value) {
    fields.keySet().removeIf(name::equalsIgnoreCase);
    fields.put(name, value);
  }

  /** A string to stand in this value's place. */
  Json replacedBy(String string) {
    return new Json(this, string);
  }

  byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = PARSERS.createGenerator(bytes)) {
      writeTo(out);
    }
    return bytes.toByteArray();
  }

  private void writeTo(JsonGenerator out) throws IOException {
    switch (kind) {
      case START_OBJECT -> {
        out.writeStartObject();
        for (Map.Entry<String, Json> field : fields.entrySet()) {
          out.writeFieldName(field.getKey());
          field.getValue().writeTo(out);
        }
        out.writeEndObject();
      }
      case START_ARRAY -> {
        out.writeStartArray();
        for (Json item : items) {
          item.writeTo(out);
        }
        out.writeEndArray();
      }
      case VALUE_STRING -> out.writeString(text);
      default -> out.writeRawValue(text);
    }
  }

  RefusedException fault(String what) {
    return new RefusedException(
        "line " + line + ": " + (path.isEmpty() ? "the job" : path) + " " + what);
  }

  static String quote(String text) {
    return "'" + printable(text) + "'";
  }

  private static String printable(String text) {
    return (text.length() > MAX_QUOTED_CHARS ? text.substring(0, MAX_QUOTED_CHARS) + "..." : text)
        .replaceAll("\\p{Cc}", "?");
  }

  /** An object's fields under the given spelling of their names. Any other field is a fault. */
  Map<String, Json> fields(List<String> names) throws RefusedException {
    Map<String, Json> known = new HashMap<>();
    for (Map.Entry<String, Json> field : entries().entrySet()) {
      String name =
          names.stream()
              .filter(field.getKey()::equalsIgnoreCase)
              .findFirst()
              .orElseThrow(
                  () ->
                      field.getValue().fault("is no field; there are " + String.join(", ", names)));
      if (known.put(name, field.getValue()) != null) {
        throw field.getValue().fault("is given twice");
      }
    }
    return known;
  }

  Map<String, Json> entries() throws RefusedException {
    expect(kind == JsonToken.START_OBJECT, "an object");
    return fields;
  }

  List<Json> items() throws RefusedException {
    expect(kind == JsonToken.START_ARRAY, "a list");
    return items;
  }

  boolean isString() {
    return kind == JsonToken.VALUE_STRING;
  }

  /** No program can be given a zero character. */
  String string() throws RefusedException {
    expect(isString(), "a string");
    expect(text.indexOf(0) < 0, "free of zero characters");
    return text;
  }

  boolean bool() throws RefusedException {
    expect(kind.isBoolean(), "true or false");
    return kind == JsonToken.VALUE_TRUE;
  }

  int number(int least, int most) throws RefusedException {
    expect(
        kind == JsonToken.VALUE_NUMBER_INT
            && text.length() < 18
            && Long.parseLong(text) >= least
            && Long.parseLong(text) <= most,
        "a whole number from " + least + " to " + most);
    return Integer.parseInt(text);
  }

  private void expect(boolean holds, String what) throws RefusedException {
    if (!holds) {
      throw fault("must be " + what);
    }
  }
}
