package commitcheck;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** The Java side of one Go value: a thread, a committer, and the way back to that value's file system. */
final class Session implements Runnable {
  private static final Map<Long, Session> ALL = new ConcurrentHashMap<>();
  private static final InheritableThreadLocal<Session> INHERITED = new InheritableThreadLocal<>();
  private static final int MAX_REFUSALS = 1000;

  final long id;
  private final Thread thread;
  private final BlockingQueue<Line> calls = new LinkedBlockingQueue<>();
  private final BlockingQueue<Line> answers = new LinkedBlockingQueue<>();
  private final AtomicBoolean asking = new AtomicBoolean();
  private final AtomicInteger refusals = new AtomicInteger();
  private volatile boolean inCall;
  private volatile boolean crashed;

  private Session(long id) {
    this.id = id;
    thread = new Thread(this, "committer");
    thread.setDaemon(true);
  }

  /** Passes a line on without ever blocking. The first line of a session starts it. */
  static void deliver(Line line) {
    Session session = ALL.get(line.session);
    if (session == null) {
      session = new Session(line.session);
      ALL.put(line.session, session);
      session.thread.start();
    }
    switch (line.verb) {
      case "answer":
        session.answers.add(line);
        break;
      case "crash":
        session.crashed = true;
        session.answers.add(line);
        session.calls.add(line);
        break;
      case "hung":
        Stop.fatal(line.string() + frames(session.thread.getStackTrace()));
        break;
      default:
        session.calls.add(line);
    }
  }

  /**
   * Finds whom the current thread works for. A pool thread may serve many sessions, so for it the
   * owner of the FileSystem object, if known, counts for more than who started the thread.
   */
  static Session current(long owner) {
    Session session = INHERITED.get();
    if (owner != 0 && (session == null || session.thread != Thread.currentThread())) {
      session = ALL.get(owner);
    }
    if (session == null) {
      throw stray();
    }
    return session;
  }

  /** Has Go perform one file system operation. */
  Line ask(String verb, Object... fields) {
    refuseIfCrashed();
    if (!asking.compareAndSet(false, true)) {
      refuseIfCrashed();
      throw Stop.fatal("two threads of one committer used the file system at once, so its steps have no"
          + " deterministic order; set the size of its thread pool to 1" + frames(new Throwable().getStackTrace()));
    }
    try {
      if (!inCall) {
        refuseIfCrashed();
        throw stray();
      }
      Line.send(id, verb, fields);
      Line answer = take(answers);
      refuseIfCrashed();
      return answer;
    } finally {
      asking.set(false);
    }
  }

  private void refuseIfCrashed() {
    if (!crashed) {
      return;
    }
    // A loop that catches every Throwable would otherwise spin for as long as the JVM lives.
    while (refusals.incrementAndGet() > MAX_REFUSALS) {
      Thread.interrupted();
      LockSupport.park();
    }
    throw new Stop();
  }

  private static Stop stray() {
    return Stop.fatal("the committer used the file system outside any call of its methods, where it cannot be"
        + " checked; make each method wait for the threads that it starts, and take the FileSystem from the"
        + " context's Configuration" + frames(new Throwable().getStackTrace()));
  }

  @Override
  public void run() {
    INHERITED.set(this);
    Subject subject = null;
    for (Line call = take(calls); !crashed && !call.verb.equals("free"); call = take(calls)) {
      inCall = true;
      try {
        if (call.verb.equals("load")) {
          Subject.load(call);
          finish("returned");
          continue;
        }
        Call parsed = new Call(call);
        if (subject == null) {
          subject = Subject.create(id, parsed);
        }
        finish("returned", subject.perform(parsed));
      } catch (Throwable thrown) {
        if (!crashed && !endsBridge(thrown)) {
          finish("threw", thrown.getClass().getSimpleName() + ": " + thrown.getMessage());
        }
      }
    }
    if (!crashed) { // a crashed session stays known, to refuse its stragglers
      ALL.remove(id);
    }
  }

  private void finish(String verb, Object... fields) {
    inCall = false;
    if (asking.get() && !crashed) {
      stray();
    }
    Line.send(id, verb, fields);
  }

  /** Reports a failure that says nothing of the committer's logic, and so must not pass for its error. */
  private static boolean endsBridge(Throwable thrown) {
    Throwable cause = thrown;
    for (int depth = 0; cause != null && depth < 20; depth++, cause = cause.getCause()) {
      if (cause instanceof Stop) {
        return true;
      }
      String remedy = remedy(cause);
      if (remedy != null) {
        Throwable reason = cause.getCause();
        Stop.fatal(cause + (reason == null ? "" : ", from " + reason) + "; " + remedy + frames(cause.getStackTrace()));
        return true;
      }
    }
    return false;
  }

  private static String remedy(Throwable cause) {
    if (cause instanceof ExceptionInInitializerError) {
      return "a static initializer failed: mend it, or give it what it needs";
    }
    if (cause instanceof UnsupportedClassVersionError) {
      return "set JAVA_HOME to a newer JDK";
    }
    if (cause instanceof LinkageError || cause instanceof ReflectiveOperationException) {
      return "the class path needs the committer's jar, its dependencies, and Hadoop 3.3 or later, in versions"
          + " that match";
    }
    if (cause instanceof VirtualMachineError) {
      return "if the committer needs more memory, set JAVA_TOOL_OPTIONS=-Xmx... or -Xss...";
    }
    StackTraceElement[] stack = cause.getStackTrace();
    String thrower = stack.length == 0 ? "" : stack[0].getClassName();
    if (cause instanceof RuntimeException && thrower.startsWith("commitcheck.")) {
      return "the bridge cannot use what the committer gave it: check that its paths are Paths, and not null";
    }
    if (cause instanceof UnsupportedOperationException && thrower.equals("javax.security.auth.Subject")) {
      return "this Hadoop does not run on this Java: set JAVA_HOME to JDK 17";
    }
    if (cause instanceof UnsupportedOperationException && thrower.equals("org.apache.hadoop.fs.FileSystem")
        || cause.getClass().getName().equals("org.apache.hadoop.fs.UnsupportedFileSystemException")) {
      return BridgeFileSystem.OFFERS;
    }
    return null;
  }

  private static String frames(StackTraceElement[] stack) {
    StringBuilder text = new StringBuilder();
    Arrays.stream(stack).filter(frame -> !frame.getClassName().startsWith("commitcheck.")).limit(6)
        .forEach(frame -> text.append("\n\tat ").append(frame));
    return text.toString();
  }

  /** Waits through interrupts, which would leave an answer for the wrong question. */
  private static Line take(BlockingQueue<Line> queue) {
    boolean interrupted = false;
    while (true) {
      try {
        Line line = queue.take();
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
        return line;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
  }
}
