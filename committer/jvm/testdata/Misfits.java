package misfits;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;

/** Committers that try the bridge. */
public final class Misfits {
  private Misfits() {}

  /** Does in setupJob what the last element of its destination says. */
  public static class Scripted extends FileOutputCommitter {
    private static final ExecutorService SHARED = Executors.newCachedThreadPool();

    private final Path out;
    private final FileSystem fs;

    public Scripted(Path out, TaskAttemptContext context) throws IOException {
      super(out, context);
      this.out = out;
      fs = out.getFileSystem(context.getConfiguration());
    }

    @Override
    public void setupJob(JobContext context) throws IOException {
      try {
        run(out.getName());
      } catch (InterruptedException | ExecutionException | ClassNotFoundException e) {
        throw new IOException(e);
      }
    }

    private void run(String script) throws IOException, InterruptedException, ExecutionException, ClassNotFoundException {
      switch (script) {
        case "throw":
          throw new IllegalStateException("as asked");
        case "exit":
          System.out.println("goodbye");
          System.exit(7);
          break;
        case "sleep":
          Thread.sleep(60_000);
          break;
        case "missing-class":
          Class.forName("misfits.Absent");
          break;
        case "overflow":
          run(script);
          break;
        case "append":
          try {
            fs.append(out);
          } catch (Throwable swallowed) {
            fs.mkdirs(out);
          }
          break;
        case "truncate":
          fs.truncate(out, 0);
          break;
        case "race":
          SHARED.submit(() -> fs.mkdirs(out));
          SHARED.submit(() -> fs.mkdirs(out));
          Thread.sleep(5_000);
          break;
        case "background":
          SHARED.submit(() -> {
            Thread.sleep(50);
            return fs.mkdirs(out);
          });
          break;
        case "pooled":
          SHARED.submit(() -> fs.mkdirs(new Path(out, "a"))).get();
          SHARED.submit(() -> fs.mkdirs(new Path(out, "b"))).get();
          break;
        case "own-conf":
          FileSystem.get(new Configuration()).mkdirs(new Path("/own"));
          break;
        case "stubborn":
          while (true) {
            try {
              fs.mkdirs(out);
            } catch (Throwable swallowed) {
              fs.getUri();
            }
          }
        case "streams":
          System.out.println("@commitcheck 0 fatal");
          try (FSDataOutputStream first = fs.create(new Path(out, "first"))) {
            first.writeBytes("skip this");
          }
          try (FSDataInputStream in = fs.open(fs.listStatus(new Path(out, "first"))[0].getPath());
              FSDataOutputStream second = fs.create(new Path(out, "second"))) {
            byte[] word = new byte[4];
            in.readFully(5, word);
            second.write(word);
          }
          break;
        case "temp-file":
          java.io.File.createTempFile("temp-file", "");
          break;
        default:
          throw new IOException("no script " + script);
      }
    }
  }

  /** Does not say where tasks write. */
  public static class Placeless extends org.apache.hadoop.mapreduce.OutputCommitter {
    @Override
    public void setupJob(JobContext context) {}

    @Override
    public void setupTask(TaskAttemptContext context) {}

    @Override
    public boolean needsTaskCommit(TaskAttemptContext context) {
      return false;
    }

    @Override
    public void commitTask(TaskAttemptContext context) {}

    @Override
    public void abortTask(TaskAttemptContext context) {}
  }

  /** Says so in a way that the bridge cannot use. */
  public static class Stringly extends Placeless {
    public String getWorkPath() {
      return "/work";
    }
  }

  /** Cannot be constructed. */
  public static class Throws extends FileOutputCommitter {
    public Throws(Path out, TaskAttemptContext context) throws IOException {
      super(out, context);
      throw new IOException("no licence");
    }
  }

  /** Cannot be initialized. */
  public static class BadStatic extends FileOutputCommitter {
    static final int PORT = Integer.parseInt("none");

    public BadStatic(Path out, TaskAttemptContext context) throws IOException {
      super(out, context);
    }
  }

  /** Wants what nobody has to give. */
  public static class Picky extends FileOutputCommitter {
    public Picky(Path out, TaskAttemptContext context, String secret) throws IOException {
      super(out, context);
    }
  }
}
