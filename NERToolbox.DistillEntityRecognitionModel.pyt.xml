<metadata xml:lang="en">
  <Esri>
    <ArcGISFormat>1.0</ArcGISFormat>
  </Esri>
  <dataIdInfo>
    <idCitation>
      <resTitle>Distill Entity Recognition Model</resTitle>
    </idCitation>
    <idAbs>Teaches a small, fast model what a slow one knows, from unlabelled texts.</idAbs>
  </dataIdInfo>
  <tool name="DistillEntityRecognitionModel" displayname="Distill Entity Recognition Model" toolboxalias="ner">
    <summary>Teaches a small, fast model what a slow one knows, from unlabelled texts.</summary>
    <parameters>
      <param name="in_model_definition_file" displayname="Input Model Definition File" type="Required" direction="Input" datatype="DEFile or DEFolder or GPString" expression="in_model_definition_file">
        <dialogReference>A .dlpk, an .emd, a model folder, a Hugging Face id, or the ready-made english-places.</dialogReference>
      </param>
      <param name="in_folder" displayname="Unlabelled Texts" type="Required" direction="Input" datatype="DEFolder or GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="in_folder">
        <dialogReference>Texts like those that the model will read, in any form that Extract takes.</dialogReference>
      </param>
      <param name="out_model" displayname="Output Model" type="Required" direction="Output" datatype="DEFolder" expression="out_model">
        <dialogReference>The folder X that gets X.dlpk, X.emd and model_metrics.html.</dialogReference>
      </param>
      <param name="in_labels" displayname="Labelled Texts" type="Optional" direction="Input" datatype="DEFolder or GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="{in_labels}">
        <dialogReference>The labelled texts, which the student learns too and is scored against.</dialogReference>
      </param>
      <param name="model_backbone" displayname="Student Backbone" type="Optional" direction="Input" datatype="GPString" expression="{model_backbone}">
        <dialogReference>The student's network.</dialogReference>
      </param>
      <param name="model_arguments" displayname="Model Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{model_arguments}">
        <dialogReference>Settings of the student (width, depth, characters, output, vectors) and of the teacher (all others).</dialogReference>
      </param>
      <param name="max_words" displayname="Most Words to Label" type="Optional" direction="Input" datatype="GPLong" expression="{max_words}">
        <dialogReference>The size of the random sample that the teacher labels. When empty, 400,000 words; for a language model, 50,000.</dialogReference>
      </param>
      <param name="max_epochs" displayname="Max Epochs" type="Optional" direction="Input" datatype="GPLong" expression="{max_epochs}">
        <dialogReference>The number of passes over the data. When empty, it suits the amount of text.</dialogReference>
      </param>
      <param name="text_field" displayname="Text Field" type="Optional" direction="Input" datatype="Field" expression="{text_field}">
        <dialogReference>The field that holds the text, when the input is a table. A field named Text is found by itself.</dialogReference>
      </param>
      <param name="label_fields" displayname="Label Fields" type="Optional" direction="Input" datatype="Field" expression="{label_fields}">
        <dialogReference>The fields of a table that are labels. When empty, those whose values occur in the text, except ids.</dialogReference>
      </param>
      <param name="seed" displayname="Seed" type="Optional" direction="Input" datatype="GPLong" expression="{seed}">
        <dialogReference>The same seed, data and machine give the same model.</dialogReference>
      </param>
      <param name="encoding" displayname="Text Encoding" type="Optional" direction="Input" datatype="GPString" expression="{encoding}">
        <dialogReference>The encoding of text and CSV files, such as cp1251 or shift_jis. When empty, UTF-8, UTF-16 and the Windows code page are told apart.</dialogReference>
      </param>
    </parameters>
  </tool>
</metadata>
