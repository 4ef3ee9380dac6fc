"""Real Spark jobs, for testing the plans of `commitcheck inspect`.

    python spark_jobs.py ACTION DIRECTORY...

Each directory is a table, named after the job that writes it. ACTION is `seed`
to write the old rows, or `run` or `rerun` to run the job. A row is one line of
text, such as `run-7`, so that it tells which write it came from. All the jobs
share one session, since starting Spark takes longer than any of them.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from uuid import uuid4

from pyspark.sql import DataFrame, SparkSession

ROWS = 12
TASKS = 2
# The quick compiler alone suits short jobs, but its default code cache is too small for hundreds of them.
JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -Dderby.stream.error.file=/dev/null"
HIVE_PARTITIONED = "(row string) partitioned by (p int) stored as textfile"


def rows(spark: SparkSession, action: str) -> DataFrame:
    """The seed fills partitions 0 to 2. A job writes 1 to 3, so it skips one and adds one."""
    first = 0 if action == "seed" else 1
    return spark.range(ROWS, numPartitions=TASKS).selectExpr(f"concat('{action}-', id) as row", f"cast({first} + id % 3 as int) as p")


def table(spark: SparkSession, out: Path, definition: str) -> str:
    """Declares an external table over out, with the partitions that are there."""
    name = "t" + uuid4().hex
    spark.sql(f"create external table {name} {definition} location '{out}'")
    if "partitioned" in definition and any(out.glob("p=*")):
        spark.sql(f"alter table {name} add " + " ".join(f"partition ({p.name})" for p in out.glob("p=*")))
    return name


def write(spark: SparkSession, action: str, out: Path) -> None:
    job, data = out.name, rows(spark, action)
    flat = data.drop("p")
    overwrite = job.startswith("overwrite")
    if action == "seed":
        if job != "first-write":
            (flat.write if job.endswith("-flat") else data.write.partitionBy("p")).csv(str(out))
        return
    match job:
        case "first-write" | "append":
            data.write.mode("append").partitionBy("p").csv(str(out))
        case "append-flat":
            flat.write.mode("append").csv(str(out))
        case "append-v2":
            writer = data.write.option("mapreduce.fileoutputcommitter.algorithm.version", 2)
            writer.mode("append").partitionBy("p").csv(str(out))
        case "overwrite-static":
            data.write.mode("overwrite").partitionBy("p").csv(str(out))
        case "overwrite-dynamic":
            data.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").partitionBy("p").csv(str(out))
        case "overwrite-partition-by-path":
            flat.write.mode("overwrite").csv(str(out / "p=1"))
        case "overwrite-partition" | "overwrite-hive-partition" | "append-hive-partition":
            name = table(spark, out, HIVE_PARTITIONED if "hive" in job else "(row string, p int) using csv partitioned by (p)")
            verb = "overwrite" if overwrite else "into"
            spark.sql(f"insert {verb} table {name} partition (p=1) select * from {{data}}", data=flat)
        case "append-hive" | "overwrite-hive":
            data.write.insertInto(table(spark, out, HIVE_PARTITIONED), overwrite)
        case "append-hive-flat" | "overwrite-hive-flat":
            flat.write.insertInto(table(spark, out, "(row string) stored as textfile"), overwrite)
        case _:
            raise ValueError(f"there is no job called {job}")


def main(action: str, *directories: str) -> None:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.extraJavaOptions", JVM_OPTIONS)
        .config("spark.sql.warehouse.dir", str(Path(directories[0]).absolute().parent))
        .config("spark.hadoop.javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true")
        .config("spark.hadoop.hive.exec.dynamic.partition.mode", "nonstrict")
        .enableHiveSupport()
        .getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")
    # Recorded jobs run one at a time, so that each has both cores for its tasks.
    with ThreadPoolExecutor(1 if action == "run" else 3) as pool:
        list(pool.map(lambda d: write(spark, action, Path(d).absolute()), directories))
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
