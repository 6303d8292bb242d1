package dev.highwater.capture.spi;

import java.util.Map;
import java.util.OptionalLong;

/**
 * What a source is, and how far its log reaches.
 *
 * @param identity named facts that must all stay the same for log positions to be comparable
 * @param retainedFrom where the kept log starts, or nothing if none is kept
 * @param absence the words for that, such as "the slot is missing"
 */
public record Survey(
    Map<String, String> identity,
    OptionalLong retainedFrom,
    String absence,
    long logEnd,
    Tables tables) {}
