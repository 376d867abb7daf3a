package dev.reprise.cli;

import com.google.protobuf.ListValue;
import com.google.protobuf.Struct;
import com.google.protobuf.util.Values;
import dev.reprise.engine.RefusedException;
import dev.reprise.engine.rest.RestClient;
import dev.reprise.engine.rest.UrlAccess;
import dev.reprise.mapreduce.JobConfs;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.Settings;
import dev.reprise.mapreduce.session.MapReduceSessions;
import dev.reprise.yarn.RuntimeJars;
import dev.reprise.yarn.session.SessionRequest;
import dev.reprise.yarn.session.SessionTargets;
import dev.reprise.yarn.session.YarnSessions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "session",
    description = "Starts, lists and stops long-lived masters on YARN.",
    subcommands = {
      SessionCommand.Start.class,
      SessionCommand.Listing.class,
      SessionCommand.Stop.class
    })
final class SessionCommand {
  private SessionCommand() {}

  /** The cluster's settings, as the caller has changed them. */
  static final class Cluster {
    @Option(
        names = "-D",
        paramLabel = "KEY=VALUE",
        description = "A setting of Hadoop's or of Reprise's.")
    private Map<String, String> settings = new LinkedHashMap<>();

    Configuration settings() {
      JobConfs.loadHadoopDefaults();
      Configuration conf = new Configuration();
      settings.forEach(conf::set);
      UserGroupInformation.setConfiguration(conf);
      return conf;
    }
  }

  @Command(
      name = "start",
      description = "Starts a session, and prints its application id once it takes jobs.")
  @SuppressWarnings("NullAway.Init") // picocli fills the fields.
  static final class Start implements Callable<Integer> {
    private static final int LEAST_MASTER_MB = 512;

    @Spec private CommandSpec spec;
    @Mixin private Cluster cluster;
    @Mixin private SessionOptions options;

    @Option(names = "--name", description = "What YARN calls it. Default: ${DEFAULT-VALUE}.")
    private String name = "Reprise session";

    @Option(names = "--queue", description = "Default: mapreduce.job.queuename.")
    private @Nullable String queue;

    @Option(
        names = "--master-memory",
        paramLabel = "MB",
        description = "Of the master's container. Default: yarn.app.mapreduce.am.resource.mb.")
    private @Nullable Integer masterMemory;

    @Option(
        names = "--principal",
        description = "Logs in as this, again and again, so that the session outlives its tokens.")
    private @Nullable String principal;

    @Option(names = "--keytab", paramLabel = "FILE", description = "The principal's.")
    private @Nullable Path keytab;

    @Override
    public Integer call() throws IOException {
      options.check();
      Configuration conf = cluster.settings();
      int memory =
          masterMemory != null
              ? masterMemory
              : conf.getInt(MRJobConfig.MR_AM_VMEM_MB, MRJobConfig.DEFAULT_MR_AM_VMEM_MB);
      if (memory < LEAST_MASTER_MB) {
        throw new ParameterException(
            spec.commandLine(), "A session's master needs at least " + LEAST_MASTER_MB + " MB");
      }
      Settings.check(conf);
      SessionRequest request =
          new SessionRequest(
              name,
              queue != null
                  ? queue
                  : conf.get(MRJobConfig.QUEUE_NAME, YarnConfiguration.DEFAULT_QUEUE_NAME),
              memory,
              options.minWorkers,
              options.maxWorkers,
              options.workerIdle,
              options.idleTimeout,
              options.retainedJobs,
              logIn(),
              options.keyStore == null
                  ? null
                  : new SessionRequest.Key(options.keyStore, options.keyStorePassword()));
      try (YarnSessions sessions = new YarnSessions(conf)) {
        System.out.println(sessions.start(new MapReduceSessions(), request, RuntimeJars.both()));
      }
      return 0;
    }

    private SessionRequest.@Nullable Login logIn() throws IOException {
      if (principal == null && keytab == null) {
        return null;
      }
      if (principal == null || keytab == null) {
        throw new ParameterException(spec.commandLine(), "--principal and --keytab go together");
      }
      if (!UserGroupInformation.isSecurityEnabled()) {
        throw new RefusedException("this cluster does not use Kerberos, so a keytab is of no use");
      }
      UserGroupInformation.loginUserFromKeytab(principal, keytab.toAbsolutePath().toString());
      return new SessionRequest.Login(principal, keytab);
    }
  }

  @Command(name = "list", description = "Lists the cluster's sessions that have not ended.")
  @SuppressWarnings("NullAway.Init") // picocli fills the fields.
  static final class Listing implements Callable<Integer> {
    @Mixin private Cluster cluster;

    @Option(names = "--json", description = "Prints JSON.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
      try (YarnSessions sessions = new YarnSessions(cluster.settings());
          StandardOutput out = new StandardOutput()) {
        ListValue.Builder all = ListValue.newBuilder();
        for (ApplicationReport report : sessions.list()) {
          Map<String, String> facts = factsOf(report);
          Struct.Builder session = all.addValuesBuilder().getStructValueBuilder();
          facts.forEach((name, fact) -> session.putFields(name, Values.of(fact)));
          if (!json) {
            out.line(
                facts.values().stream().map(Terminal::oneLine).collect(Collectors.joining("\t")));
          }
        }
        if (json) {
          out.json(all);
        }
      }

      return 0;
    }

    private static Map<String, String> factsOf(ApplicationReport report) {
      Map<String, String> facts = new LinkedHashMap<>();
      facts.put("id", report.getApplicationId().toString());
      facts.put("state", report.getYarnApplicationState().name());
      facts.put("user", report.getUser());
      facts.put("queue", report.getQueue());
      facts.put("url", report.getOriginalTrackingUrl());
      facts.put("name", report.getName());
      return facts;
    }
  }

  @Command(name = "stop", description = "Kills a session's jobs, and returns when it has ended.")
  @SuppressWarnings("NullAway.Init") // picocli fills the fields.
  static final class Stop implements Callable<Integer> {
    private static final Duration STANDALONE_PATIENCE = Duration.ofSeconds(30);
    @Spec private CommandSpec spec;
    @Mixin private Cluster cluster;

    @Parameters(
        paramLabel = "ID",
        description =
            "Its application id; or a standalone session's URL, which is told and not waited for.")
    private String id;

    @Override
    public Integer call() throws IOException {
      if (UrlAccess.isUrl(id)) {
        new RestClient(new UrlAccess(id), STANDALONE_PATIENCE)
            .shutDown("it was " + Names.byCurrentUser("stopped"));
        return 0;
      }
      if (!SessionTargets.isOnYarn(id)) {
        throw new ParameterException(
            spec.commandLine(), "'" + id + "' is no application id; see `reprise session list`");
      }
      try (YarnSessions sessions = new YarnSessions(cluster.settings())) {
        sessions.stop(SessionTargets.applicationOf(id), "it was " + Names.byCurrentUser("stopped"));
      }
      return 0;
    }
  }
}
