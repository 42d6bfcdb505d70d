package dev.strobe.execution.epoch;

import dev.strobe.execution.inspect.Inspection;
import dev.strobe.execution.task.TaskCommand;
import dev.strobe.execution.task.TaskStatus;
import java.util.List;
import java.util.stream.Collectors;

/** The coordinator's way to reach a job's tasks, wherever they run. */
public interface TaskGateway {
  /** How many tasks the stage has. */
  int countIn(int stage);

  /** Sends the command to every task of the stage, without waiting. Commands arrive in order. */
  void send(int stage, TaskCommand command);

  /** Says, for each task that is in user code right now, which code that is. */
  List<String> codeLocation();

  /** Returns {@link #codeLocation} as indented lines to append to a message. */
  default String describeCodeLocation() {
    return codeLocation().stream().map(location -> "\n  " + location).collect(Collectors.joining());
  }

  /** Returns each task's latest status, and requests the next. Any thread may call this. */
  List<TaskStatus> read();

  /** Starts or continues an inspection in each running task. Any thread may call this. */
  List<Inspection.Findings> inspect(Inspection request);
}
