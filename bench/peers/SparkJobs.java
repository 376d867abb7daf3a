package dev.reprise.bench.peers;

import dev.reprise.bench.support.Requests;
import java.util.Collections;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** Runs a job of as many empty tasks as it is asked for, on two of Spark's local threads. */
public final class SparkJobs {
  private SparkJobs() {}

  public static void main(String[] args) throws Exception {
    Requests requests = new Requests();
    SparkConf conf =
        new SparkConf()
            .setMaster("local[2]")
            .setAppName("empty tasks")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.local.dir", ".")
            .set("spark.ui.enabled", "false")
            .set("spark.log.level", "WARN");
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      requests.answer(tasks -> Requests.millisOf(() -> run(spark, Integer.parseInt(tasks))));
    }
  }

  private static void run(JavaSparkContext spark, int tasks) {
    long counted = spark.parallelize(Collections.nCopies(tasks, 0), tasks).count();
    if (counted != tasks) {
      throw new IllegalStateException("Expected " + tasks + " tasks, but counted " + counted);
    }
  }
}
