package dev.reprise.mapreduce.master;

import static java.util.Objects.requireNonNull;

import dev.reprise.engine.Services;
import dev.reprise.engine.master.Master;
import dev.reprise.mapreduce.Names;
import dev.reprise.mapreduce.report.Reports;
import dev.reprise.proto.KillJob;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.v2.api.MRClientProtocol;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.CancelDelegationTokenRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.CancelDelegationTokenResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.FailTaskAttemptRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.FailTaskAttemptResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetCountersRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetCountersResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetDelegationTokenResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetDiagnosticsRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetDiagnosticsResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetJobReportRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetJobReportResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskAttemptCompletionEventsRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskAttemptCompletionEventsResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskAttemptReportRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskAttemptReportResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskReportRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskReportResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskReportsRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.GetTaskReportsResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.KillJobRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.KillJobResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.KillTaskAttemptRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.KillTaskAttemptResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.KillTaskRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.KillTaskResponse;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.RenewDelegationTokenRequest;
import org.apache.hadoop.mapreduce.v2.api.protocolrecords.RenewDelegationTokenResponse;
import org.apache.hadoop.mapreduce.v2.api.records.TaskAttemptId;
import org.apache.hadoop.mapreduce.v2.api.records.TaskId;
import org.apache.hadoop.yarn.util.Records;
import org.jspecify.annotations.Nullable;

/** The protocol in which Hadoop's own client talks to a running job. */
final class ClientService implements MRClientProtocol {
  private final Future<ServedJob> served;
  private volatile @Nullable Long lastCall;

  ClientService(Future<ServedJob> served) {
    this.served = served;
  }

  boolean wasCalledWithin(Duration time) {
    Long last = lastCall;
    return last != null && System.nanoTime() - last < time.toNanos();
  }

  private ServedJob job() throws IOException {
    lastCall = System.nanoTime();
    return Services.await(served);
  }

  @Override
  public GetJobReportResponse getJobReport(GetJobReportRequest request) throws IOException {
    GetJobReportResponse response = Records.newRecord(GetJobReportResponse.class);
    response.setJobReport(job().view(request.getJobId(), job()::report));
    return response;
  }

  @Override
  public GetCountersResponse getCounters(GetCountersRequest request) throws IOException {
    GetCountersResponse response = Records.newRecord(GetCountersResponse.class);
    response.setCounters(TypeConverter.toYarn(job().view(request.getJobId(), Reports::counters)));
    return response;
  }

  @Override
  public GetTaskReportsResponse getTaskReports(GetTaskReportsRequest request) throws IOException {
    GetTaskReportsResponse response = Records.newRecord(GetTaskReportsResponse.class);
    Stream.of(
            job()
                .view(
                    request.getJobId(),
                    reports -> reports.tasks(TypeConverter.fromYarn(request.getTaskType()))))
        .map(WireReports::of)
        .forEach(response::addTaskReport);
    return response;
  }

  @Override
  public GetTaskReportResponse getTaskReport(GetTaskReportRequest request) throws IOException {
    GetTaskReportResponse response = Records.newRecord(GetTaskReportResponse.class);
    response.setTaskReport(WireReports.of(task(request.getTaskId())));
    return response;
  }

  private org.apache.hadoop.mapreduce.TaskReport task(TaskId id) throws IOException {
    return job()
        .view(
            id.getJobId(),
            reports ->
                Optional.ofNullable(
                        requireNonNull(reports.view().job())
                            .stage(Names.stageOf(TypeConverter.fromYarn(id.getTaskType()))))
                    .filter(stage -> stage.hasTask(id.getId()))
                    .map(stage -> reports.task(stage.task(id.getId()))))
        .orElseThrow(() -> ServedJob.refusal("there is no " + id));
  }

  @Override
  public GetTaskAttemptReportResponse getTaskAttemptReport(GetTaskAttemptReportRequest request)
      throws IOException {
    TaskAttemptId id = request.getTaskAttemptId();
    GetTaskAttemptReportResponse response = Records.newRecord(GetTaskAttemptReportResponse.class);
    response.setTaskAttemptReport(
        job()
            .view(
                id.getTaskId().getJobId(),
                reports ->
                    Optional.ofNullable(
                            reports
                                .view()
                                .ledger()
                                .attempt(Names.fromHadoop(TypeConverter.fromYarn(id))))
                        .map(attempt -> WireReports.of(attempt, reports.view())))
            .orElseThrow(() -> ServedJob.refusal("there is no " + id)));
    return response;
  }

  @Override
  public GetTaskAttemptCompletionEventsResponse getTaskAttemptCompletionEvents(
      GetTaskAttemptCompletionEventsRequest request) throws IOException {
    GetTaskAttemptCompletionEventsResponse response =
        Records.newRecord(GetTaskAttemptCompletionEventsResponse.class);
    response.addAllCompletionEvents(
        job()
            .view(
                request.getJobId(),
                reports ->
                    Stream.of(reports.completions(request.getFromEventId(), request.getMaxEvents()))
                        .map(completion -> WireReports.of(completion, reports.view().ledger()))
                        .toList()));
    return response;
  }

  @Override
  public GetDiagnosticsResponse getDiagnostics(GetDiagnosticsRequest request) throws IOException {
    TaskAttemptId id = request.getTaskAttemptId();
    GetDiagnosticsResponse response = Records.newRecord(GetDiagnosticsResponse.class);
    response.addAllDiagnostics(
        job()
            .view(
                id.getTaskId().getJobId(),
                reports -> List.of(reports.diagnostics(TypeConverter.fromYarn(id)))));
    return response;
  }

  /**
   * As under Hadoop's master, a kill that comes too late is no error: the status tells the rest.
   */
  @Override
  public KillJobResponse killJob(KillJobRequest request) throws IOException {
    Master master = job().modify(request.getJobId());
    if (!job().hasEnded()) {
      master.kill(
          KillJob.newBuilder()
              .setJob(request.getJobId().toString())
              .setReason(Names.byCurrentUser("killed"))
              .build());
    }
    return Records.newRecord(KillJobResponse.class);
  }

  @Override
  public KillTaskAttemptResponse killTaskAttempt(KillTaskAttemptRequest request)
      throws IOException {
    stop(request.getTaskAttemptId(), false);
    return Records.newRecord(KillTaskAttemptResponse.class);
  }

  @Override
  public FailTaskAttemptResponse failTaskAttempt(FailTaskAttemptRequest request)
      throws IOException {
    stop(request.getTaskAttemptId(), true);
    return Records.newRecord(FailTaskAttemptResponse.class);
  }

  private void stop(TaskAttemptId id, boolean fails) throws IOException {
    Master master = job().modify(id.getTaskId().getJobId());
    String refusal =
        job().hasEnded()
            ? "its job has ended"
            : master.stop(Names.stopOf(TypeConverter.fromYarn(id), fails));
    if (!refusal.isEmpty()) {
      throw ServedJob.refusal(id + " was not stopped: " + refusal);
    }
  }

  /** No client of Hadoop's calls it. */
  @Override
  public KillTaskResponse killTask(KillTaskRequest request) throws IOException {
    throw ServedJob.refusal(
        "a job cannot succeed without one of its tasks; kill an attempt, or the job");
  }

  @Override
  public GetDelegationTokenResponse getDelegationToken(GetDelegationTokenRequest request)
      throws IOException {
    throw noTokens();
  }

  @Override
  public RenewDelegationTokenResponse renewDelegationToken(RenewDelegationTokenRequest request)
      throws IOException {
    throw noTokens();
  }

  @Override
  public CancelDelegationTokenResponse cancelDelegationToken(CancelDelegationTokenRequest request)
      throws IOException {
    throw noTokens();
  }

  private static IOException noTokens() {
    return ServedJob.refusal("only the history server has delegation tokens");
  }

  /** Only a client's proxy has one. */
  @Override
  public @Nullable InetSocketAddress getConnectAddress() {
    return null;
  }
}
