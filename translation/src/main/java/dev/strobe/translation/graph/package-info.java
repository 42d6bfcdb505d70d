/** The steps of a job before they are fused into stages. Internal: not part of the public API. */
@NullMarked
package dev.strobe.translation.graph;

import org.jspecify.annotations.NullMarked;
