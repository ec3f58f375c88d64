#version 330
uniform sampler2D image;
uniform vec3 tint;
uniform float period;  // metres that the texture spans; 0 for the mesh's own coordinates and colours
uniform bool glows;
uniform float piece;
in vec3 room_normal;
in vec2 own_uv;
in vec2 metric_uv;
in vec3 own_colour;
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec4 normal_out;
layout(location = 2) out vec2 depth_and_piece;

void main() {
    vec3 texel = texture(image, period > 0.0 ? metric_uv / period : own_uv).rgb;
    albedo = vec4(tint * texel * own_colour, glows ? 1.0 : 0.0);
    normal_out = vec4(0.5 + 0.5 * normalize(room_normal + 1e-6), 1.0);
    depth_and_piece = vec2(1.0 / gl_FragCoord.w, piece);
}
