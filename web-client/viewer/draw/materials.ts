// Materials. Each has a finish, and a procedural pattern that the shader draws, so that it is sharp at any zoom.
import {
  DoubleSide,
  type Material,
  MeshLambertMaterial,
  MeshStandardMaterial,
  type MeshStandardMaterialParameters,
  type Texture,
} from "three";

const FINISHES = {
  gloss: { roughness: 0.42, envMapIntensity: 0.35 },
  matte: { roughness: 0.9, envMapIntensity: 0.25 },
  metal: { roughness: 0.24, metalness: 0.92 },
  glass: { roughness: 0.15, transparent: true, opacity: 0.2, depthWrite: false },
  tinted: { roughness: 0.5, envMapIntensity: 0.3, transparent: true, opacity: 0.55 },
} satisfies Record<string, MeshStandardMaterialParameters>;

/** GLSL that changes `diffuseColor`, given `place` and `halfSize`: in metres, in the shape's own frame. */
const PATTERNS = {
  none: "",
  // Dark edges tell the boxes of a pile apart. The median of the three distances to the faces is that to the nearest
  // edge.
  edges: `
    vec3 clearance = halfSize - abs(place);
    float edge = max(min(clearance.x, clearance.y), min(max(clearance.x, clearance.y), clearance.z));
    float width = min(0.1 * min(halfSize.x, min(halfSize.y, halfSize.z)), 0.04);
    float blur = max(width, 1.5 * fwidth(edge));
    float line = (1.0 - smoothstep(0.0, blur, edge)) * sqrt(width / blur);
    diffuseColor.rgb *= 1.0 - 0.42 * line;
    diffuseColor.a = mix(diffuseColor.a, 1.0, 0.6 * line);`,
  // Alternating quarters show that a round body spins.
  quarters: `
    float side = place.x * place.z;
    float light = smoothstep(-1.0, 1.0, side / max(fwidth(side), 1e-12));
    diffuseColor.rgb = mix(diffuseColor.rgb, vec3(1.0), 0.13 * light);`,
  // Rock on the steep slopes, and a contour line every half metre.
  terrain: `
    float level = normalize(facing).y;
    diffuseColor.rgb = mix(vec3(0.3, 0.26, 0.21), diffuseColor.rgb, smoothstep(0.62, 0.9, level));
    diffuseColor.rgb *= 1.0 - 0.16 * rule(2.0 * place.y);`,
  grid: `
    diffuseColor.rgb *= 1.0 - 0.1 * max(rule(place.x), rule(place.z)) - 0.12 * max(rule(place.x / 5.0), rule(place.z / 5.0));`,
  weave: `
    vec2 check = smoothstep(-1.0, 1.0, sin(25.1327 * cloth) / max(fwidth(25.1327 * cloth), 1e-6));
    diffuseColor.rgb = mix(diffuseColor.rgb, vec3(1.0), 0.05 * (check.x + check.y));`,
};

const VARYINGS = "varying vec3 place, halfSize, facing; varying vec2 cloth;";

const SET_VARYINGS = `
  vec3 size = vec3(1.0);
  #ifdef USE_INSTANCING
    size = vec3(length(instanceMatrix[0].xyz), length(instanceMatrix[1].xyz), length(instanceMatrix[2].xyz));
  #endif
  place = position * size;
  halfSize = 0.5 * size;
  facing = normal;
  cloth = uv;`;

/**
 * GLSL: rule(x) is 1 on a line one pixel wide at each whole x, and 0 between. The lines fade out where they get dense.
 */
const RULE = `
  float rule(float x) {
    float pixel = max(fwidth(x), 1e-9);
    return (1.0 - min(abs(fract(x - 0.5) - 0.5) / pixel, 1.0)) * (1.0 - smoothstep(0.1, 0.4, pixel));
  }`;

export type Finish = keyof typeof FINISHES;
export type Pattern = keyof typeof PATTERNS;

export const isFinish = (name = ""): name is Finish => Object.hasOwn(FINISHES, name);

function withPattern<Base extends Material>(material: Base, pattern: Pattern): Base {
  const append = (source: string, chunk: string, code: string) =>
    source.replace(`#include <${chunk}>`, `#include <${chunk}>\n${code}`);
  material.customProgramCacheKey = () => pattern;
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = append(append(shader.vertexShader, "common", VARYINGS), "begin_vertex", SET_VARYINGS);
    shader.fragmentShader = append(shader.fragmentShader, "common", VARYINGS + RULE);
    shader.fragmentShader = append(shader.fragmentShader, "color_fragment", PATTERNS[pattern]);
  };
  return material;
}

/** The ground fills most of the screen, so it gets the cheapest shading. */
export const createGroundMaterial = (): MeshLambertMaterial => withPattern(new MeshLambertMaterial(), "grid");

type Lit = MeshStandardMaterial | MeshLambertMaterial;

export class Materials {
  readonly #cache = new Map<string, Lit>();
  #reflections: Texture | undefined;

  /** Without an environment map, every finish uses the cheaper Lambert shading. */
  constructor(reflections: Texture | undefined) {
    this.#reflections = reflections;
  }

  /**
   * The material is shared, so it is white and the colour comes from instances or vertices. Each `source` needs its own
   * shader.
   */
  get(source: "instances" | "meshes" | "soft", finish: Finish, pattern: Pattern): Lit {
    const key = `${source} ${finish} ${pattern}`;
    let material = this.#cache.get(key);
    if (!material) {
      material = withPattern(this.#create(finish), pattern);
      if (source !== "instances") material.side = DoubleSide;
      material.vertexColors = source === "soft";
      this.#cache.set(key, material);
    }
    return material;
  }

  reflect(reflections: Texture): void {
    this.#reflections = reflections;
    for (const material of this.#cache.values()) material.envMap = reflections;
  }

  #create(finish: Finish): Lit {
    const look: MeshStandardMaterialParameters = FINISHES[finish];
    const { roughness, metalness, envMapIntensity, ...dull } = look;
    const envMap = this.#reflections;
    return envMap ? new MeshStandardMaterial({ ...look, envMap }) : new MeshLambertMaterial(dull);
  }
}
