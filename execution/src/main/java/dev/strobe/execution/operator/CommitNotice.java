package dev.strobe.execution.operator;

import java.io.Serializable;
import java.util.Map;

/**
 * Says that every epoch up to this one is durable.
 *
 * @param watermarks each step's least output watermark in that commit
 */
public record CommitNotice(long epoch, Map<String, Long> watermarks) implements Serializable {}
