package dev.baton.spring.internal.health;

/** A bean that has a say in Baton's health. It answers from memory, with only names and states, so no secret can get in. */
public interface HealthPart {
    void addTo(HealthReport report);
}
