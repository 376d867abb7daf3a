package dev.reprise.engine.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reprise.api.Engine;
import dev.reprise.api.Target;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedPageIT {
  @Test
  void anEngineServesItsPageFromTheFirstCallUntilItIsClosed(@TempDir Path folder)
      throws IOException {
    URI page;
    try (Engine engine = Engine.open(folder, Target.threads(1))) {
      page = engine.page();

      assertThat(engine.page()).isEqualTo(page).hasHost("127.0.0.1");
      assertThat(read(page.resolve("echarts.min.js"))).contains("Apache");
      assertThat(read(URI.create(page.toString().replaceFirst("/$", "")))).isEqualTo(read(page));
      assertThat(read(page.resolve("api/v1/page/moment"))).contains("\"live\":true", "\"jobs\":[]");
      assertThatThrownBy(() -> read(page.resolve("api/v1/page/moment?at=soon")))
          .hasMessageContaining("400");
    }
    assertThatThrownBy(() -> read(page)).isInstanceOf(ConnectException.class);
  }

  private static String read(URI url) throws IOException {
    try (InputStream body = url.toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
