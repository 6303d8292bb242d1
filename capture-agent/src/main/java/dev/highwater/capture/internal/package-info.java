/** What the agent and its sources share. It is not API. */
@NullMarked
package dev.highwater.capture.internal;

import org.jspecify.annotations.NullMarked;
