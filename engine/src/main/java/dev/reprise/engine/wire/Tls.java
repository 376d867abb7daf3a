package dev.reprise.engine.wire;

import com.google.protobuf.ByteString;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/**
 * The key with which a master or a node serves TLS. Its certificate is published beside the
 * journal, so those who dial need no authority's word for it.
 */
public record Tls(KeyManagerFactory keys, ByteString certificate) {
  /** Reads the first key of a PKCS #12 or JKS file. */
  public static Tls load(Path keyStore, char[] password) throws IOException {
    try {
      KeyStore store = KeyStore.getInstance(keyStore.toFile(), password);
      for (String alias : Collections.list(store.aliases())) {
        if (store.isKeyEntry(alias) && store.getCertificate(alias) != null) {
          KeyStore single = emptyStore();
          single.setKeyEntry(
              alias, store.getKey(alias, password), password, store.getCertificateChain(alias));
          KeyManagerFactory keys =
              KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
          keys.init(single, password);
          return new Tls(keys, ByteString.copyFrom(store.getCertificate(alias).getEncoded()));
        }
      }
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new IOException("cannot read the key store " + keyStore + ": " + e.getMessage(), e);
    }
    throw new IOException("the key store " + keyStore + " holds no private key");
  }

  /** For reactor-netty's servers. */
  public SslContext forServer() throws IOException {
    return SslContextBuilder.forServer(keys).build();
  }

  /** For reactor-netty's clients. The certificate is pinned, so the host's name does not matter. */
  public static SslContext forClient(ByteString certificate) throws IOException {
    return SslContextBuilder.forClient()
        .trustManager(trusting(certificate))
        .endpointIdentificationAlgorithm(null)
        .build();
  }

  /** Sockets that trust this certificate alone. */
  public static SSLSocketFactory socketsTrusting(ByteString certificate) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trusting(certificate).getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }

  private static TrustManagerFactory trusting(ByteString certificate) throws IOException {
    try {
      KeyStore store = emptyStore();
      store.setCertificateEntry(
          "pinned",
          CertificateFactory.getInstance("X.509").generateCertificate(certificate.newInput()));
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      return trust;
    } catch (GeneralSecurityException e) {
      throw new IOException("the master's certificate cannot be read", e);
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }
}
