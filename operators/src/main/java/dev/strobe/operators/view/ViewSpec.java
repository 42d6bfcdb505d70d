package dev.strobe.operators.view;

import dev.strobe.operators.element.ElementType;
import java.io.Serializable;
import org.apache.beam.sdk.transforms.ViewFn;
import org.apache.beam.sdk.transforms.windowing.WindowMappingFn;

/**
 * One side input of a DoFn.
 *
 * @param tag by which the DoFn asks for it
 * @param publisher the name of the step that publishes its contents
 * @param retentionMillis how long after the end of one of its windows the DoFn may still read that
 */
public record ViewSpec(
    String tag,
    String publisher,
    ElementType<?> type,
    ViewFn<?, ?> viewFn,
    WindowMappingFn<?> windowMapping,
    long retentionMillis)
    implements Serializable {}
