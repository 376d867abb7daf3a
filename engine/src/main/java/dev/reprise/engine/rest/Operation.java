package dev.reprise.engine.rest;

import com.google.protobuf.Message;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Describes a route. A query parameter that is not described here is refused. */
public final class Operation {
  /** The message is null where the body is not the JSON of one. */
  record Body(String mediaType, @Nullable Message message) {}

  record Response(String meaning, @Nullable Body body) {}

  record Parameter(String place, String type, String meaning) {}

  final String id;
  final String summary;
  final Map<String, Parameter> parameters = new LinkedHashMap<>();
  final Map<Integer, Response> responses = new TreeMap<>();
  @Nullable Body request;

  public Operation(String id, String summary) {
    this.id = id;
    this.summary = summary;
  }

  public Operation text(String parameter, String meaning) {
    parameters.put(parameter, new Parameter("query", "string", meaning));
    return this;
  }

  public Operation number(String parameter, String meaning) {
    parameters.put(parameter, new Parameter("query", "integer", meaning));
    return this;
  }

  public Operation header(String name, String meaning) {
    parameters.put(name, new Parameter("header", "string", meaning));
    return this;
  }

  public Operation takes(String mediaType, @Nullable Message message) {
    request = new Body(mediaType, message);
    return this;
  }

  public Operation gives(int status, String meaning) {
    responses.put(status, new Response(meaning, null));
    return this;
  }

  public Operation gives(int status, String meaning, Message message) {
    return gives(status, meaning, Http.JSON, message);
  }

  public Operation gives(int status, String meaning, String mediaType, @Nullable Message message) {
    responses.put(status, new Response(meaning, new Body(mediaType, message)));
    return this;
  }
}
