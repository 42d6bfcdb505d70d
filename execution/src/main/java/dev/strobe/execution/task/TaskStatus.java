package dev.strobe.execution.task;

import dev.strobe.execution.inspect.TaskTime;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The status of one task, for monitoring.
 *
 * @param steps as they stood when the task last answered; empty if it never has
 * @param heldBackNanos how long, in all, it has waited for room in its channels
 * @param answered whether it has taken a step since it was last asked
 * @param codeLocation the user code that it is in, if it has not answered
 * @param elements the sum of its steps' counts right now, which grows even if it has not answered;
 *     unknown until its steps are restored and set up
 * @param time up to now, even if it has not answered
 */
public record TaskStatus(
    TaskId id,
    List<StepStatus> steps,
    long heldBackNanos,
    boolean answered,
    @Nullable String codeLocation,
    long elements,
    TaskTime time)
    implements Serializable {}
