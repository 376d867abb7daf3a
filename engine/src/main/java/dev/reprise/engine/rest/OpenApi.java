package dev.reprise.engine.rest;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import com.google.protobuf.util.Values;
import dev.reprise.proto.api.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Describes routes in OpenAPI 3.0, with schemas made from the messages that they name. */
final class OpenApi {
  private final Map<String, Object> schemas = new TreeMap<>();

  private OpenApi() {}

  static Struct describe(List<Route> routes) {
    return valueOf(new OpenApi().document(routes)).getStructValue();
  }

  private Map<String, Object> document(List<Route> routes) {
    Map<String, Map<String, Object>> paths = new TreeMap<>();
    for (Route route : routes) {
      Operation operation = route.operation();
      if (operation != null) {
        paths
            .computeIfAbsent(route.path(), path -> new TreeMap<>())
            .put(route.method().toLowerCase(Locale.ROOT), describe(route, operation));
      }
    }
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("openapi", "3.0.3");
    document.put("info", Map.of("title", "Reprise", "version", "1"));
    document.put("security", List.of(Map.of("token", List.of())));
    document.put("paths", paths);
    document.put(
        "components",
        Map.of(
            "schemas",
            schemas,
            "securitySchemes",
            Map.of("token", Map.of("type", "http", "scheme", "bearer"))));
    return document;
  }

  private Map<String, Object> describe(Route route, Operation operation) {
    Map<String, Object> responses = new TreeMap<>();
    operation.responses.forEach((status, response) -> responses.put("" + status, of(response)));
    responses.put(
        "default",
        of(
            new Operation.Response(
                "A refusal or a failure, with its cause.",
                new Operation.Body(Http.JSON, Problem.getDefaultInstance()))));
    Map<String, Object> described = new LinkedHashMap<>();
    described.put("operationId", operation.id);
    described.put("summary", operation.summary);
    described.put("tags", List.of(route.audience() == Route.Audience.OWNER ? "owner" : "view"));
    described.put("parameters", parametersOf(route, operation));
    if (operation.request != null) {
      described.put("requestBody", Map.of("content", contentOf(operation.request)));
    }
    described.put("responses", responses);
    return described;
  }

  private static List<Object> parametersOf(Route route, Operation operation) {
    List<Object> parameters = new ArrayList<>();
    for (String name : route.variables()) {
      parameters.add(
          Map.of("name", name, "in", "path", "required", true, "schema", type("string")));
    }
    operation.parameters.forEach(
        (name, parameter) ->
            parameters.add(
                Map.of(
                    "name", name,
                    "in", parameter.place(),
                    "description", parameter.meaning(),
                    "schema", type(parameter.type()))));
    return parameters;
  }

  private Map<String, Object> of(Operation.Response response) {
    return response.body() == null
        ? Map.of("description", response.meaning())
        : Map.of("description", response.meaning(), "content", contentOf(response.body()));
  }

  private Map<String, Object> contentOf(Operation.Body body) {
    Object schema =
        body.message() != null
            ? referenceTo(body.message().getDescriptorForType())
            : body.mediaType().equals(Http.JSON) ? type("object") : type("string", "binary");
    return Map.of(body.mediaType(), Map.of("schema", schema));
  }

  private Map<String, Object> referenceTo(Descriptor message) {
    if (!schemas.containsKey(message.getName())) {
      Map<String, Object> properties = new LinkedHashMap<>();
      schemas.put(message.getName(), Map.of("type", "object", "properties", properties));
      for (FieldDescriptor field : message.getFields()) {
        properties.put(
            field.getJsonName(),
            field.isMapField()
                ? Map.of(
                    "type",
                    "object",
                    "additionalProperties",
                    schemaOf(field.getMessageType().findFieldByName("value")))
                : field.isRepeated()
                    ? Map.of("type", "array", "items", schemaOf(field))
                    : schemaOf(field));
      }
    }
    return Map.of("$ref", "#/components/schemas/" + message.getName());
  }

  /** As protobuf writes JSON, in which a number of 64 bits is a string. */
  private Map<String, Object> schemaOf(FieldDescriptor field) {
    return switch (field.getJavaType()) {
      case INT -> type("integer");
      case LONG -> type("string", "int64");
      case FLOAT, DOUBLE -> type("number");
      case BOOLEAN -> type("boolean");
      case STRING -> type("string");
      case BYTE_STRING -> type("string", "byte");
      case ENUM ->
          Map.of(
              "type",
              "string",
              "enum",
              field.getEnumType().getValues().stream().map(EnumValueDescriptor::getName).toList());
      case MESSAGE -> referenceTo(field.getMessageType());
    };
  }

  private static Map<String, Object> type(String type) {
    return Map.of("type", type);
  }

  private static Map<String, Object> type(String type, String format) {
    return Map.of("type", type, "format", format);
  }

  private static Value valueOf(Object value) {
    if (value instanceof Map<?, ?> members) {
      Struct.Builder struct = Struct.newBuilder();
      members.forEach((name, member) -> struct.putFields(name.toString(), valueOf(member)));
      return Values.of(struct.build());
    }
    if (value instanceof List<?> items) {
      return Values.of(items.stream().map(OpenApi::valueOf).toList());
    }
    return value instanceof Boolean flag ? Values.of(flag) : Values.of(value.toString());
  }
}
