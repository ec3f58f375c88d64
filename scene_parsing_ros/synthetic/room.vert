#version 330
uniform mat4 clip_from_room;
uniform mat4 room_from_piece;
uniform vec3 size;
in vec3 position;
in vec3 normal;
in vec2 uv;
in vec3 colour;
out vec3 room_normal;
out vec2 own_uv;
out vec2 metric_uv;
out vec3 own_colour;

void main() {
    vec3 local = position * size;
    vec3 facing = abs(normal);
    metric_uv = facing.z > max(facing.x, facing.y) ? local.xy : facing.x > facing.y ? local.yz : local.xz;
    vec3 room_point = (room_from_piece * vec4(local, 1.0)).xyz;
    room_normal = mat3(room_from_piece) * normal;
    own_uv = uv;
    own_colour = colour;
    gl_Position = clip_from_room * vec4(room_point, 1.0);
}
