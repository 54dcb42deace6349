<metadata xml:lang="en">
  <Esri>
    <ArcGISFormat>1.0</ArcGISFormat>
  </Esri>
  <dataIdInfo>
    <idCitation>
      <resTitle>Train Entity Recognition Model</resTitle>
    </idCitation>
    <idAbs>Trains a model to find entities, such as addresses and weapons, from labelled texts.</idAbs>
  </dataIdInfo>
  <tool name="TrainEntityRecognitionModel" displayname="Train Entity Recognition Model" toolboxalias="ner">
    <summary>Trains a model to find entities, such as addresses and weapons, from labelled texts.</summary>
    <parameters>
      <param name="in_folder" displayname="Input Folder or Table" type="Required" direction="Input" datatype="DEFolder or GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="in_folder">
        <dialogReference>The labelled texts: JSON or JSON Lines, tokens.csv with tags.csv, CoNLL column files, or a table with a text field and a field for each label. For the rules backbone, also a file of terms or patterns; for a chat model, a table of labels and descriptions.</dialogReference>
      </param>
      <param name="out_model" displayname="Output Model" type="Required" direction="Output" datatype="DEFolder" expression="out_model">
        <dialogReference>The folder X that gets X.dlpk, X.emd and model_metrics.html.</dialogReference>
      </param>
      <param name="pretrained_model_file" displayname="Pretrained Model File" type="Optional" direction="Input" datatype="DEFile or DEFolder or GPString" expression="{pretrained_model_file}">
        <dialogReference>A model to train further. It keeps its backbone. With the rules backbone, it only gains the rules.</dialogReference>
      </param>
      <param name="address_entity" displayname="Address Entity" type="Optional" direction="Input" datatype="GPString" expression="{address_entity}">
        <dialogReference>The label whose values Extract geocodes. When empty, a label named Address.</dialogReference>
      </param>
      <param name="max_epochs" displayname="Max Epochs" type="Optional" direction="Input" datatype="GPLong" expression="{max_epochs}">
        <dialogReference>The most passes over the data. When empty, it suits the backbone: the less data, the more passes.</dialogReference>
      </param>
      <param name="model_backbone" displayname="Model Backbone" type="Optional" direction="Input" datatype="GPString" expression="{model_backbone}">
        <dialogReference>A pretrained text encoder (from the list, any Hugging Face id, or a folder); cnn, bilstm or spacy, which are fast and need no download; mistral or another chat model; or rules. When empty, distilroberta-base, or the pretrained model's own.</dialogReference>
      </param>
      <param name="batch_size" displayname="Batch Size" type="Optional" direction="Input" datatype="GPDouble" expression="{batch_size}">
        <dialogReference>The number of texts in each training step. When empty, it follows from their length.</dialogReference>
      </param>
      <param name="model_arguments" displayname="Model Arguments" type="Optional" direction="Input" datatype="GPValueTable" expression="{model_arguments}">
        <dialogReference>Settings of the model, such as sequence_length (or seq_len), the number of tokens that it reads at once. Each kind of backbone has its own.</dialogReference>
      </param>
      <param name="learning_rate" displayname="Learning Rate" type="Optional" direction="Input" datatype="GPDouble" expression="{learning_rate}">
        <dialogReference>The peak learning rate. When empty, it suits the backbone and its size.</dialogReference>
      </param>
      <param name="validation_percentage" displayname="Validation Percentage" type="Optional" direction="Input" datatype="GPDouble" expression="{validation_percentage}">
        <dialogReference>The share of the texts that is kept back to score the model. When empty, 10; for a language model 50, which is also its least.</dialogReference>
      </param>
      <param name="stop_training" displayname="Stop when model stops improving" type="Optional" direction="Input" datatype="GPBoolean" expression="{stop_training}">
        <dialogReference>End training early once the validation texts show no more gain.</dialogReference>
      </param>
      <param name="make_trainable" displayname="Make model backbone trainable" type="Optional" direction="Input" datatype="GPBoolean" expression="{make_trainable}">
        <dialogReference>Train the backbone too. When off, only the last layer trains: much quicker, and less accurate.</dialogReference>
      </param>
      <param name="text_field" displayname="Text Field" type="Optional" direction="Input" datatype="Field" expression="{text_field}">
        <dialogReference>The field that holds the text, when the input is a table. A field named Text is found by itself.</dialogReference>
      </param>
      <param name="prompt" displayname="Prompt" type="Optional" direction="Input" datatype="GPString" expression="{prompt}">
        <dialogReference>An instruction for a language model backbone. The others take none, and ignore it.</dialogReference>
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
      <param name="patterns" displayname="Terms and Patterns" type="Optional" direction="Input" datatype="GPFeatureLayer or GPTableView or DEFeatureClass or DEFile" expression="{patterns}">
        <dialogReference>Tables of terms, or JSON Lines files of spaCy patterns and regular expressions, to run beside the model and travel in its package.</dialogReference>
      </param>
    </parameters>
  </tool>
</metadata>
