package dev.strobe.execution.task;

import dev.strobe.execution.letters.DeadLetter;
import dev.strobe.execution.operator.CallRecord;
import dev.strobe.execution.operator.Feeding;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** The calls that a task has set aside in one epoch, and its answers to letters fed back. */
public record LetterReport(List<CallRecord> setAside, Map<DeadLetter.Id, Feeding> answers)
    implements Serializable {}
