package dev.reprise.engine.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reprise.proto.api.Problem;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.ReferenceCountUtil;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Says what is wrong with a request that is not HTTP, where reactor-netty sends a bare status. */
final class MalformedRequests extends ChannelInboundHandlerAdapter {
  static final int MAX_LINE_BYTES = 4 << 10;
  static final int MAX_HEADER_BYTES = 64 << 10;

  private static final Pattern HOST = Pattern.compile("(\\[[^\\]]*]|[^:]*)(:[0-9]{1,5})?");

  private boolean refused;

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    Problem problem = !refused && message instanceof HttpObject part ? faultOf(part) : null;
    if (problem != null) {
      refused = true;
      var unused =
          context.writeAndFlush(responseTo(problem)).addListener(ChannelFutureListener.CLOSE);
    }
    if (refused) {
      ReferenceCountUtil.release(message);
    } else {
      context.fireChannelRead(message);
    }
  }

  private static @Nullable Problem faultOf(HttpObject part) {
    Throwable fault = part.decoderResult().cause();
    if (fault instanceof TooLongHttpLineException) {
      return problem(414, "the request line may have " + MAX_LINE_BYTES + " bytes");
    }
    if (fault instanceof TooLongHttpHeaderException) {
      return problem(431, "the headers may have " + MAX_HEADER_BYTES + " bytes");
    }
    if (fault != null) {
      return problem(400, "the request is not HTTP: " + fault.getMessage());
    }
    return part instanceof HttpRequest request ? faultOfTarget(request) : null;
  }

  private static @Nullable Problem faultOfTarget(HttpRequest request) {
    if (!HOST.matcher(request.headers().get(HttpHeaderNames.HOST, "")).matches()) {
      return problem(400, "the header Host is malformed");
    }
    try {
      return new URI(request.uri()).getRawPath() == null
          ? problem(400, "the request has no path")
          : null;
    } catch (URISyntaxException e) {
      return problem(400, "the request's URI is malformed: " + e.getMessage());
    }
  }

  private static Problem problem(int status, String reason) {
    return Problem.newBuilder().setStatus(status).setReason(reason).build();
  }

  private static FullHttpResponse responseTo(Problem problem) {
    byte[] body = (Call.json(problem) + "\n").getBytes(UTF_8);
    FullHttpResponse response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1,
            HttpResponseStatus.valueOf(problem.getStatus()),
            Unpooled.wrappedBuffer(body));
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, Http.JSON)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
    return response;
  }
}
