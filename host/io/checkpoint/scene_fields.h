#pragma once

#include "host/io/checkpoint/columns.h"
#include "scree/checkpoint.h"

// What a checkpoint stores of the public types. A name here is part of the format, whatever its member comes to be
// called.
namespace scree::checkpoint {

SCREE_STORED_FIELDS(Vec3, x, y, z);
SCREE_STORED_FIELDS(Quat, x, y, z, w);
SCREE_STORED_FIELDS(Settings, dt, steps, gravity, sleep, substeps, bounce_threshold, linear_damping, angular_damping,
                    max_pairs, sleep_speed, continuous, contact_model, integrator, wind, drag, quadratic_drag);
SCREE_STORED_FIELDS(Material, name, density, friction, restitution, rolling_resistance, spinning_resistance, cohesion,
                    stiffness, damping, youngs_modulus, poisson_ratio, color);
SCREE_STORED_FIELDS(ShapePart, shape, position, orientation);
SCREE_STORED_FIELDS(Shape, name, type, radius, half_height, half_extents, normal, points, triangles, heights, spacing,
                    parts);
SCREE_STORED_FIELDS(Body, name, type, shape, material, position, orientation, velocity, angular_velocity, mass, inertia,
                    linear_damping, angular_damping, scale, group, mask, lock_position, lock_rotation,
                    surface_velocity);
SCREE_STORED_FIELDS(Region, shape, position, orientation);
SCREE_STORED_FIELDS(Sizes, law, min, max, median, sigma, scales, weights);
SCREE_STORED_FIELDS(Weave, stiffness, shear, bend, damping);
SCREE_STORED_FIELDS(Motor, mode, velocity, effort, position, stiffness, damping, max_effort);
SCREE_STORED_FIELDS(JointLimits, lower, upper);
SCREE_STORED_FIELDS(JointSettings, motor, limits, swing, length, stiffness, damping, break_force, break_torque,
                    collide);
SCREE_STORED_FIELDS(Joint, name, type, a, b, anchor, anchor_b, axis, settings);
SCREE_STORED_FIELDS(GridJoints, along, type, axis, settings);
SCREE_STORED_FIELDS(Fill, type, body, shapes, grid, spacing, jitter, random_rotation, seed, weights, sizes, region,
                    bodies, weave, pinned, joints);
SCREE_STORED_FIELDS(Emitter, name, body, shapes, weights, sizes, random_rotation, seed, region, bodies, rate, start);
SCREE_STORED_FIELDS(Sink, name, region, start);
SCREE_STORED_FIELDS(Attractor, position, strength, softening);
SCREE_STORED_FIELDS(Spring, a, b, anchor, stiffness, damping, rest_length);
SCREE_STORED_FIELDS(Keyframe, time, position, orientation);
SCREE_STORED_FIELDS(Sine, shift, turn, frequency, phase, duration);
SCREE_STORED_FIELDS(SpringTarget, position, orientation, velocity, angular_velocity);
SCREE_STORED_FIELDS(Path, type, keyframes, smooth, loop, arrival, acceleration, target, frequency, sines);
SCREE_STORED_FIELDS(BodyPath, body, path);
SCREE_STORED_FIELDS(Blast, position, radius, impulse, speed, fades, mask);
SCREE_STORED_FIELDS(TimedBlast, time, blast);
SCREE_STORED_FIELDS(Sensor, name, shape, position, orientation, scale, mask, sees_static, reports_stays);
SCREE_STORED_FIELDS(ContactFilter, mask, min_impulse);
SCREE_STORED_FIELDS(BodyRange, first_id, bodies, body, emitter);
SCREE_STORED_FIELDS(Scene, source, settings, materials, shapes, bodies, fills, emitters, sinks, attractors, springs,
                    joints, paths, blasts, sensors, contact_events, source_files);

SCREE_STORED_FIELDS(OutputMark, size, checksum, first_step, last_step, path, owed_step);
SCREE_STORED_FIELDS(RecorderMark, scene_hash, dump, csv, series, events, frame_rate);
SCREE_STORED_FIELDS(RunNotes, last_step, overrides, every, fps, outputs, contacts, scene_file);

}  // namespace scree::checkpoint
