/**
 * What a job runs: stages of fused steps, joined by edges. Internal: not part of the public API.
 */
@NullMarked
package dev.strobe.execution.plan;

import org.jspecify.annotations.NullMarked;
